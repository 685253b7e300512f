"""A panel's log, servings by assessors, as the columns of a table with one row a rating."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.designs.design import Design
from panelsim.maps.responses import Array
from panelsim.ratings.table import with_scale
from panelsim.scenario.scale import ResponseScale

LOGGED = ("rating", "liking", "fatigue", "mood", "sensitivity")
_STEPS = ("taste", "inconsistency", "scale_use", "sensitivity", "mood", "context", "clipping")
STAGES = tuple(f"after_{name}" for name in _STEPS)


class LongTable:
    """Its methods take what they copy out of `log`, which halves the memory needed."""

    def __init__(self, design: Design, log: dict[str, Array], scale: ResponseScale) -> None:
        answered = (~np.isnan(log["rating"]) & design.scored[:, None]).T
        self._shape, self._rows = answered.shape, slice(None) if answered.all() else answered.ravel()
        self._design, self._scale = design, scale
        self._log, self.rating = log, self._column(log.pop("rating").T)

    def responses(self) -> pd.DataFrame:
        """As `with_scale` leaves a table, but without the cost of adding a column."""
        stated = labelled(
            np.zeros(len(self.rating), np.int8), _stated_scale(self._scale.low, self._scale.high)
        )
        return self._with_keys({"rating": self.rating, "scale": stated})

    def without_scale(self) -> pd.DataFrame:
        return self._with_keys({"rating": self.rating.copy()})

    def truth(self, as_marked: Callable[[Array], Array]) -> pd.DataFrame:
        log = self._log
        log["liking"] = as_marked(log["liking"].T - self._scale.middle).T
        return self._with_keys({name: self._column(log.pop(name).T) for name in list(log)})

    def _with_keys(self, columns: dict[str, Any]) -> pd.DataFrame:
        design, assessors = self._design, self._shape[0]
        keys = {
            "assessor": labelled(
                self._column(np.arange(assessors, dtype=np.min_scalar_type(-assessors - 1))[:, None]),
                design.assessor_type,
            ),
            "session": self._column(design.session),
            "position": self._column(design.position),
            "product": labelled(self._column(design.order), named(design.products)),
        }
        table = frame(keys | columns)
        table.attrs["scale"] = (self._scale.low, self._scale.high)
        return table

    def _column(self, values: NDArray[Any]) -> NDArray[Any]:
        """`values` broadcasts to assessors by servings."""
        column = np.empty(self._shape, values.dtype)
        column[:] = values
        return column.ravel()[self._rows]


def frame(columns: dict[str, Any]) -> pd.DataFrame:
    """It holds the arrays themselves."""
    arrays = dict(enumerate(columns.values()))
    table = pd.DataFrame(arrays, pd.RangeIndex(len(arrays[0])), copy=False)
    table.columns = named(tuple(columns)).categories.view()
    return table


def labelled(codes: NDArray[Any], labels: pd.CategoricalDtype) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, dtype=labels, validate=False)


# Labels are kept, since pandas takes longer to make them than a small study takes to run.


@lru_cache(maxsize=32)
def named(names: tuple[str, ...]) -> pd.CategoricalDtype:
    return pd.CategoricalDtype(names)


@lru_cache(maxsize=8)
def _stated_scale(low: float, high: float) -> pd.CategoricalDtype:
    return with_scale(pd.DataFrame(), low, high)["scale"].dtype
