"""Tables of each group's best recipe: outright, and within the user's limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from panelsim.modelling.engine import INTERVAL, Array, Surfaces
from panelsim.modelling.groups import Group
from panelsim.modelling.limits import Limits
from panelsim.modelling.optimum import best_blend
from panelsim.modelling.region import Region
from panelsim.ratings.table import Scale

SEARCHED_FOR = 300  # of a group's members


@dataclass(frozen=True)
class Brief:
    """What the product developer asks for."""

    limits: Limits
    current: pd.Series | None  # the recipe to beat, with the product's name


def bounded(liking: Array, error: Array | float | None, scale: Scale) -> dict[str, Array]:
    margin = np.nan if error is None else INTERVAL * error
    low, high = (np.clip(end, scale.low, scale.high) for end in (liking - margin, liking + margin))
    return {"liking": liking, "low": low, "high": high}


@dataclass(frozen=True)
class Taste:
    """A group's mean liking."""

    group: Group
    surfaces: Surfaces
    region: Region
    scale: Scale

    def liking(self, levels: Array, every: int = 1) -> Array:
        return self.surfaces.liking(levels, self.group.rows[::every]).mean(axis=0)

    def with_interval(self, levels: Array) -> dict[str, Array]:
        return bounded(self.liking(levels), self.surfaces.mean_error(levels, self.group.rows), self.scale)

    def best_within(self, limits: Limits | None) -> Array:
        if limits is not None and limits.allow(self.best):
            return self.best
        return best_blend(
            partial(self.liking, every=len(self.group.rows) // SEARCHED_FOR + 1), self.region, limits
        )

    @cached_property
    def best(self) -> Array:
        return self.best_within(None)

    def row(self, recipe: Array) -> dict[str, Any]:
        liking = {name: values[0] for name, values in self.with_interval(recipe[None]).items()}
        return {"segment": self.group.name, "assessors": self.group.size, **liking}

    def lead(self, name: str, recipe: Array, other: Array) -> dict[str, float]:
        """How much more `recipe` is liked, with an interval."""
        lead = float(np.subtract(*self.liking(np.array([recipe, other]))))
        error = self.surfaces.mean_error(recipe[None], self.group.rows, other[None])
        margin = np.nan if error is None else INTERVAL * error[0]
        return {name: lead, f"{name}_low": lead - margin, f"{name}_high": lead + margin}


def best_recipes(tastes: Sequence[Taste], tested: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for taste in tastes:
        liking = pd.Series(taste.liking(tested.to_numpy()), tested.index)
        rows.append(
            {**taste.row(taste.best), "best_tested": liking.idxmax(), "best_tested_liking": liking.max()}
        )
    return _with_recipes(rows, [taste.best for taste in tastes], tested.columns)


def chosen_recipes(tastes: Sequence[Taste], brief: Brief, names: pd.Index) -> pd.DataFrame:
    rows, recipes, costs = [], [taste.best_within(brief.limits) for taste in tastes], brief.limits.costs
    for taste, recipe in zip(tastes, recipes, strict=True):
        row = taste.row(recipe) | taste.lead("loss", taste.best, recipe)
        row["loss"] = max(row["loss"], 0)  # the two searches may differ in the last digit
        if costs is not None:
            row |= {"cost": recipe @ costs, "best_cost": taste.best @ costs}
        if brief.current is not None:
            current = brief.current.to_numpy(float)
            row |= {"current": brief.current.name, **taste.lead("gain", recipe, current)}
            row |= {} if costs is None else {"current_cost": current @ costs}
        rows.append(row)
    return _with_recipes(rows, recipes, names)


def _with_recipes(rows: list[dict[str, Any]], recipes: Sequence[Array], names: pd.Index) -> pd.DataFrame:
    table = pd.DataFrame(rows)
    table = table.round({name: 10 if name.endswith("cost") else 4 for name in table})
    return table.join(
        pd.DataFrame(recipes, columns=[f"{name} (level)" if name in table else name for name in names])
    )
