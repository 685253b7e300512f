"""The result of `fit_models`."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from panelsim.files.words import listed
from panelsim.modelling import best, drivers, sentences
from panelsim.modelling.checking import FORMULAS, RATINGS, Verdict, cross_validate, verdict_of
from panelsim.modelling.divisions import divisions
from panelsim.modelling.engine import Array, Engine, Tastings
from panelsim.modelling.groups import PANEL, Group
from panelsim.modelling.recipes import Recipes, recipe_table
from panelsim.modelling.region import Region, region_of
from panelsim.ratings.effects import Confounding
from panelsim.ratings.sentences import cautions
from panelsim.report.result import Result
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_RATINGS, check_limit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CURVE_STEPS = 21


class Models(Result):
    """Intervals are 90%, for true liking. Each table is worked out when first read."""

    def __init__(
        self,
        engine: Engine,
        tastings: Tastings,
        rows: pd.Series,
        tested: pd.DataFrame,
        groups: Sequence[Group],
        brief: best.Brief | None,
        confounding: Confounding,
        seed: int,
    ) -> None:
        self.engine, self.ingredients, self.tested, self.groups = engine, tastings.ingredients, tested, groups
        self.scale, self.from_profile = tastings.scale, tastings.measured
        self.region, self.surfaces = region_of(tastings), engine.fit(tastings, seed)
        self._tastings, self._brief, self._confounding, self._seed = tastings, brief, confounding, seed
        self.assessors, self._rows = rows.index, rows.to_numpy()  # the caller's order, and the engine's
        self._tastes = [best.Taste(group, self.surfaces, self.region, self.scale) for group in groups]
        self._paths = self.region.sweeps(CURVE_STEPS)

    @cached_property
    def formulas(self) -> pd.DataFrame:
        """`panelsim.evaluate_formula` turns one into exactly what `predict` gives."""
        texts = np.array(self.surfaces.formulas(), object)
        return pd.DataFrame({"assessor": self.assessors, "formula": texts[self._rows]})

    def predict(self, recipes: Recipes | None = None) -> pd.DataFrame:
        """Every assessor's liking of these recipes or profiles, or of the tested ones."""
        table = self.tested if recipes is None else self._to_predict(recipes)
        levels, people = table.to_numpy(), len(self._rows)
        check_limit(people * len(levels), MAX_RATINGS, "predictions")
        liking, error = self.surfaces.liking(levels, self._rows), self.surfaces.error(levels, self._rows)
        bounds = best.bounded(
            liking.ravel(), self._held_out_error if error is None else error.ravel(), self.scale
        )
        product = np.tile(np.arange(len(levels)), people)
        labels = {"assessor": self.assessors.repeat(len(levels)), "product": table.index.take(product)}
        return pd.DataFrame({**labels, **bounds, "extrapolated": self.region.outside(levels)[product]})

    def liking(self, recipes: Recipes, first: int | None = None) -> Array:
        """The liking in `predict` as assessors by recipes, for everyone or for the `first` so many."""
        return self.surfaces.liking(self._to_predict(recipes).to_numpy(), self._rows[:first])

    def _to_predict(self, recipes: Recipes) -> pd.DataFrame:
        table = recipe_table(recipes, self.ingredients, self.from_profile)
        check_constants(table, self.region)
        return table

    @cached_property
    def drivers(self) -> pd.DataFrame:
        """How far each ingredient moves each assessor's liking, and which way, strongest first."""
        varied, paths = self.region.varied, self._paths[:, ::2]
        table = self._named(drivers.own_drivers(self.surfaces, paths, varied, self._rows, self.trusted))
        table.insert(0, "assessor", self.assessors.repeat(len(varied)))
        return table

    @cached_property
    def panel_drivers(self) -> pd.DataFrame:
        """The same for the mean liking of the panel and of each segment."""
        varied = self.region.varied
        parts = [
            drivers.mean_drivers(self.surfaces, self._paths, varied, each.rows, self.trusted)
            for each in self.groups
        ]
        table = self._named(pd.concat(parts, ignore_index=True))
        table.insert(0, "segment", np.repeat([group.name for group in self.groups], len(varied)))
        return table

    @cached_property
    def divisions(self) -> pd.DataFrame:
        """The ingredients on which the panel has opposed sides, with each side's level, share and gain."""
        # Fitted each alone, assessors who agree would seem to differ.
        count = len(self._paths) * (self.trusted and self.engine.pools_assessors)
        paths, varied = self._paths[:count, ::2], self.region.varied[:count]
        return self._named(divisions(self.surfaces, paths, varied, self.groups[0].rows, self.scale))

    def _named(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(ingredient=pd.Index(self.ingredients).take(table["ingredient"]))

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The panel's and each segment's mean liking as one ingredient moves from the average recipe."""
        levels, moved = self._paths.reshape(-1, len(self.ingredients)), self.region.varied.repeat(CURVE_STEPS)
        along = {
            "ingredient": np.array(self.ingredients)[moved],
            "level": levels[np.arange(len(moved)), moved],
        }
        parts = [
            {"segment": taste.group.name, **along, **taste.with_interval(levels)} for taste in self._tastes
        ]
        return pd.concat(map(pd.DataFrame, parts), ignore_index=True)

    @cached_property
    def best_recipes(self) -> pd.DataFrame:
        """The panel's and each segment's best-liked blend of the tested recipes. A profile has none."""
        return best.best_recipes([] if self.from_profile else self._tastes, self.tested)

    @cached_property
    def chosen_recipes(self) -> pd.DataFrame | None:
        """The same within the limits, with its loss against the best and gain over the current one."""
        return (
            None
            if self._brief is None
            else best.chosen_recipes(self._tastes, self._brief, self.tested.columns)
        )

    @cached_property
    def cross_validation(self) -> pd.DataFrame:
        """The RMSE of the formulas and of simple rivals on ratings that they were not fitted to."""
        return cross_validate(self.engine, self._tastings, self._seed)

    @cached_property
    def _verdict(self) -> Verdict:
        return verdict_of(self.cross_validation)

    @property
    def trusted(self) -> bool:
        """Whether the formulas clearly beat a guess for an untasted product. If not, no driver is named."""
        return self._verdict.trusted

    @cached_property
    def _held_out_error(self) -> float:
        """For engines that do not know their error. It includes rating noise, so it errs on the wide side."""
        checked = self.cross_validation.set_index(["left_out", "predictor"])["rmse"]
        return float(checked.get((RATINGS, FORMULAS), np.inf))

    @property
    def _clear_drivers(self) -> pd.DataFrame:
        table = self.panel_drivers
        clear = (table["segment"] == PANEL) & (table["direction"] != drivers.UNCLEAR)
        return table[clear & ~table["ingredient"].isin(self.divisions["ingredient"])]

    def answer(self) -> list[str]:
        say = sentences.Wording(self.scale, self.tested, self.from_profile)
        if not self.trusted:
            return [say.failure(self._verdict), *cautions(self._confounding, self.scale)]
        said = [say.drivers(self._clear_drivers, self.divisions)]
        if not self.from_profile:
            said += [say.best(self.best_recipes.iloc[0])]
        if self.chosen_recipes is not None:
            said += [say.chosen(self.chosen_recipes.iloc[0], self.best_recipes.iloc[0])]
        if len(self.divisions):
            said += [say.compromise(segmented=len(self.groups) > 1)]
        said += [say.success(self._verdict), *say.cautions(self.region, self.groups)]
        return said + cautions(self._confounding, self.scale)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {
            "formulas": self.formulas,
            "best_recipes": None if self.from_profile else self.best_recipes,
            "chosen_recipes": self.chosen_recipes,
            "cross_validation": self.cross_validation.round(4),
            "response_curves": self.curves.round({"liking": 4, "low": 4, "high": 4}),
            "panel_drivers": self.panel_drivers,
            "divisions": self.divisions if len(self.divisions) else None,
            "drivers": self.drivers,
        }
        return {name: table for name, table in tables.items() if table is not None}

    def summary(self) -> dict[str, Any]:
        checks = self.cross_validation.groupby("left_out")
        summary = {
            "engine": self.engine.name,
            "ingredients": self.ingredients,
            "cross_validated_rmse": {name: dict(rows[["predictor", "rmse"]].values) for name, rows in checks},
            "trusted": self.trusted,
            "drivers": dict(self._clear_drivers[["ingredient", "direction"]].values),
            "divided_on": self.divisions["ingredient"].tolist(),
        }
        for name, table in (("best_recipe", self.best_recipes), ("chosen_recipe", self.chosen_recipes)):
            if table is not None and len(table):
                summary[name] = dict(
                    zip(self.ingredients, table.iloc[0, -len(self.ingredients) :], strict=True)
                )
                summary[f"{name}_liking"] = table["liking"][0]
        return summary

    def plot(self) -> Figure:
        """The response curves."""
        from panelsim.modelling.plots import plot_curves

        return plot_curves(self.curves, {group.name: group.title for group in self.groups})


def check_constants(recipes: pd.DataFrame, region: Region) -> None:
    if (changed := region.changes_a_constant(recipes.to_numpy())).any():
        raise InputError(
            f"{listed(recipes.columns[changed])} never varied in the tested products, so the ratings say "
            "nothing about other amounts. Keep to the tested amount."
        )
