"""Labels that run in a series, such as P1, P2, P3 or A, B, C, and the few that break it."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

_COUNTER = re.compile(r"\d+|\b[A-Z]$")


class Series:
    """`inside` marks the labels of the commonest form, if there are several.

    Where those are most of the labels, `outside` marks the ones that form no long series of their own.
    """

    def __init__(self, names: Sequence[str]) -> None:
        self.forms = np.array([_COUNTER.sub("#", name).casefold() for name in names], object)
        kinds = pd.factorize(self.forms)[0]
        counts = np.bincount(kinds, minlength=1)
        self.inside = (kinds == counts.argmax()) & (counts.max() > 1)
        length = self.inside.sum()
        self.outside = (counts[kinds] <= min(3, length / 3)) & (2 * length > len(names))
