"""Labels that run in a series, such as P1, P2, P3 or A, B, C, and the few that break it."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_COUNTER = re.compile(r"\d+|\b[A-Z]$")


def forms_of(names: Sequence[str]) -> NDArray[np.object_]:
    return np.array([_COUNTER.sub("#", name).casefold() for name in names], object)


def in_series(names: Sequence[str]) -> NDArray[np.bool_]:
    """The labels of the commonest form, if there are several."""
    forms = forms_of(names)
    usual, count = max(Counter(forms).items(), key=lambda each: each[1], default=("", 0))
    return (forms == usual) & (count > 1)


def outside_the_series(names: Sequence[str]) -> NDArray[np.bool_]:
    """Where most labels are of one series, those that do not form a long one of their own."""
    forms, inside = forms_of(names), in_series(names)
    counts = Counter(forms)
    few = np.array([counts[form] <= min(3, inside.sum() / 3) for form in forms], bool)
    return few & (2 * inside.sum() > len(names))
