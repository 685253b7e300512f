"""How earlier waves were served, so that the next one is served in the same way."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings


def sittings_of(ratings: CodedRatings) -> tuple[int, int]:
    """The numbers of sittings and of replicates that most people had."""
    sessions = ratings.session.max() + 1
    attended = np.bincount(np.unique(ratings.assessor * sessions + ratings.session) // sessions)
    times = np.unique(ratings.assessor * ratings.n_products + ratings.product, return_counts=True)[1]
    return _commonest(attended), _commonest(times)


def as_served(design: pd.DataFrame | None) -> dict[str, Any]:
    """What the latest wave of a design or a key settles, by the names of `make_design`'s options.

    Unlike the ratings, it has no blanks, and it shows the warm-up.
    """
    if design is None or not {"session", "position"} <= set(design):
        return {}
    is_key = "assessor" not in design
    last = design if is_key else design[design["assessor"] == design["assessor"].iloc[-1]]
    opening, scored = last["product"][last["position"] == 0], last["product"][last["position"] != 0]
    warm_up = str(opening.iloc[0]) if len(opening) else None
    sittings = {"sessions": last["session"].nunique(), "warm_up": warm_up}
    if is_key or scored.empty:
        return sittings
    return sittings | {"per_assessor": scored.nunique(), "replicates": len(scored) // scored.nunique()}


def _commonest(counts: NDArray[np.intp]) -> int:
    return int(np.bincount(counts).argmax())
