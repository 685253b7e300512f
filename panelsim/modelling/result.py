"""The result of `fit_models`."""

from collections.abc import Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from panelsim.files.words import listed
from panelsim.modelling import sentences
from panelsim.modelling.checking import FORMULAS, RATINGS, cross_validate
from panelsim.modelling.engine import Array, Engine, Rows, Tastings
from panelsim.modelling.optimum import best_blend
from panelsim.modelling.recipes import Recipes, recipe_table
from panelsim.modelling.region import Region
from panelsim.report.result import Result
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_RATINGS, check_limit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PANEL = "all"
INTERVAL = 1.645  # standard errors in a 90% interval
EXTRAPOLATED = 0.15  # half ranges beyond the tested region
CURVE_STEPS = 21
CURVE_ASSESSORS = 3000  # a larger group's curves come from this many of its members


class Models(Result):
    """Intervals are 90%, for true liking. Each table is worked out when first read."""

    def __init__(
        self,
        engine: Engine,
        tastings: Tastings,
        rows: pd.Series,
        tested: pd.DataFrame,
        groups: Mapping[str, Rows],
        seed: int,
    ) -> None:
        self.engine, self.ingredients, self.tested = engine, tastings.ingredients, tested
        self.region, self.surfaces = Region(tastings.levels), engine.fit(tastings, seed)
        self._tastings, self._seed = tastings, seed
        self.assessors, self._rows = rows.index, rows.to_numpy()  # the caller's order, and the engine's
        self._sizes = {name: len(members) for name, members in groups.items()}
        shuffled = np.random.default_rng(seed).permutation
        self._groups = {
            name: np.sort(shuffled(members)[:CURVE_ASSESSORS]) for name, members in groups.items()
        }

    @cached_property
    def formulas(self) -> pd.DataFrame:
        """`panelsim.evaluate_formula` turns one into exactly what `predict` gives."""
        texts = np.array(self.surfaces.formulas(), object)
        return pd.DataFrame({"assessor": self.assessors, "formula": texts[self._rows]})

    def predict(self, recipes: Recipes | None = None) -> pd.DataFrame:
        """Every assessor's liking of these recipes, or of the tested ones."""
        table = self.tested if recipes is None else recipes_to_predict(recipes, self.tested)
        levels, people = table.to_numpy(), len(self._rows)
        check_limit(people * len(levels), MAX_RATINGS, "predictions")
        liking, error = self.surfaces.liking(levels, self._rows), self.surfaces.error(levels, self._rows)
        bounds = self._bounds(liking.ravel(), self._held_out_error if error is None else error.ravel())
        product = np.tile(np.arange(len(levels)), people)
        outside = self.region.overshoot(levels) > EXTRAPOLATED
        labels = {"assessor": self.assessors.repeat(len(levels)), "product": table.index.take(product)}
        return pd.DataFrame({**labels, **bounds, "extrapolated": outside[product]})

    def liking(self, recipes: Recipes, first: int | None = None) -> Array:
        """The liking in `predict` as assessors by recipes, for everyone or for the `first` so many."""
        return self.surfaces.liking(recipes_to_predict(recipes, self.tested).to_numpy(), self._rows[:first])

    @cached_property
    def drivers(self) -> pd.DataFrame:
        """How far each ingredient moves each assessor's liking, and its best level, strongest first."""
        paths, varied = self._paths[:, ::2], self.region.varied
        effect, best = np.empty((2, len(self._rows), len(varied)))
        for index, path in enumerate(paths):
            liking = self.surfaces.liking(path, self._rows)
            effect[:, index], best[:, index] = (
                np.ptp(liking, axis=1),
                path[liking.argmax(axis=1), varied[index]],
            )
        order = np.argsort(-effect, axis=1, kind="stable")
        return pd.DataFrame(
            {
                "assessor": self.assessors.repeat(len(varied)),
                "ingredient": pd.Index(self.ingredients).take(varied[order].ravel()),
                "effect": np.take_along_axis(effect, order, axis=1).ravel().round(3),
                "best_level": np.take_along_axis(np.where(effect > 0, best, np.nan), order, axis=1).ravel(),
            }
        )

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The panel's and each segment's mean liking as one ingredient moves from the average recipe."""
        levels = self._paths.reshape(-1, len(self.ingredients))
        moved = self.region.varied.repeat(CURVE_STEPS)
        along = {
            "ingredient": np.array(self.ingredients)[moved],
            "level": levels[np.arange(len(moved)), moved],
        }
        parts = [
            pd.DataFrame({"segment": name, **along, **self._mean(levels, name)}) for name in self._groups
        ]
        return pd.concat(parts, ignore_index=True)

    @cached_property
    def best_recipes(self) -> pd.DataFrame:
        """The panel's and each segment's best-liked blend of the tested recipes, and the best of those."""
        rows, recipes = [], []
        for name, members in self._groups.items():
            liking = partial(self._mean_liking, members[:: len(members) // 500 + 1])
            recipes.append(best_blend(liking, self.region, np.random.default_rng(self._seed)))
            mean = {key: values[0] for key, values in self._mean(recipes[-1][None], name).items()}
            tested = pd.Series(self._mean_liking(members, self.tested.to_numpy()), self.tested.index)
            rival = {"best_tested": tested.idxmax(), "best_tested_liking": tested.max()}
            rows.append({"segment": name, "assessors": self._sizes[name], **mean, **rival})
        table = pd.DataFrame(rows).round(4)
        names = [f"{name} (level)" if name in table else name for name in self.ingredients]
        return table.join(pd.DataFrame(recipes, columns=names))

    @cached_property
    def cross_validation(self) -> pd.DataFrame:
        """The RMSE of the formulas and of simple rivals on ratings that they were not fitted to."""
        return cross_validate(self.engine, self._tastings, self._seed)

    @cached_property
    def _paths(self) -> Array:
        return self.region.sweeps(self.region.levels.mean(axis=0), CURVE_STEPS)

    @cached_property
    def _held_out_error(self) -> float:
        """For engines that do not know their error. It includes rating noise, so it errs on the wide side."""
        checked = self.cross_validation.set_index(["left_out", "predictor"])["rmse"]
        return float(checked.get((RATINGS, FORMULAS), np.inf))

    def _mean_liking(self, members: Rows, levels: Array) -> Array:
        return self.surfaces.liking(levels, members).mean(axis=0)

    def _mean(self, levels: Array, group: str) -> dict[str, Array]:
        members = self._groups[group]
        error = self.surfaces.mean_error(levels, members)
        return self._bounds(self._mean_liking(members, levels), np.nan if error is None else error)

    def _bounds(self, liking: Array, error: Array | float) -> dict[str, Array]:
        scale, margin = self._tastings.scale, INTERVAL * error
        low, high = (np.clip(end, scale.low, scale.high) for end in (liking - margin, liking + margin))
        return {"liking": liking, "low": low, "high": high}

    def answer(self) -> list[str]:
        return [
            sentences.finding(self.curves, self.best_recipes, self.ingredients),
            sentences.trust(self.cross_validation),
            *sentences.cautions(self.region, self.ingredients),
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "formulas": self.formulas,
            "best_recipes": self.best_recipes,
            "cross_validation": self.cross_validation.round(4),
            "response_curves": self.curves.round({"liking": 4, "low": 4, "high": 4}),
            "drivers": self.drivers,
        }

    def summary(self) -> dict[str, Any]:
        checks = self.cross_validation.groupby("left_out")
        best = self.best_recipes.iloc[0]
        return {
            "engine": self.engine.name,
            "ingredients": self.ingredients,
            "cross_validated_rmse": {name: dict(rows[["predictor", "rmse"]].values) for name, rows in checks},
            "best_recipe": dict(zip(self.ingredients, best.iloc[-len(self.ingredients) :], strict=True)),
            "best_recipe_liking": best["liking"],
        }

    def plot(self) -> "Figure":
        """The response curves."""
        from panelsim.modelling.plots import plot_curves

        return plot_curves(self.curves)


def recipes_to_predict(recipes: Recipes, tested: pd.DataFrame) -> pd.DataFrame:
    table = recipe_table(recipes, list(tested.columns))
    changed = Region(tested.to_numpy()).changes_a_constant(table.to_numpy())
    if changed.any():
        raise InputError(
            f"{listed(tested.columns[changed])} never varied in the tested recipes, so the ratings say "
            "nothing about other amounts. Keep to the tested amount in the recipes to predict."
        )
    return table
