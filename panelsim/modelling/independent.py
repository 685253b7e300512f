"""Engines that fit each assessor alone: any scikit-learn regressor, and the base for gplearn."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from panelsim.modelling.engine import Array, Engine, Rows, Surfaces, Tastings, Watcher
from panelsim.ratings.table import Scale
from panelsim.runtime.progress import progress
from panelsim.runtime.workers import in_processes


def fit_each[Fitted](
    fit: Callable[[Array, Array, int], Fitted], tastings: Tastings, seed: int, jobs: int | None
) -> list[Fitted]:
    """`fit(levels, ratings, seed)` for every assessor. The result does not depend on `jobs`."""
    order = np.argsort(tastings.assessor, kind="stable")
    own_rows = np.split(order, np.cumsum(np.bincount(tastings.assessor))[:-1])
    seeds = np.random.default_rng(seed).integers(2**31 - 1, size=len(own_rows)).tolist()
    calls = [
        (tastings.levels[tastings.recipe[rows]], tastings.rating[rows], own_seed)
        for rows, own_seed in zip(own_rows, seeds, strict=True)
    ]
    fitted = []
    with progress("Fitting assessors", len(own_rows)) as advance:
        for each in in_processes(fit, calls, jobs):
            fitted.append(each)
            advance()
    return fitted


@dataclass(frozen=True)
class RegressorEngine(Engine):
    """One process unless `jobs` says more, since most regressors fit faster than a worker starts."""

    regressor: Any
    jobs: int | None = None

    description = "A copy of the given regressor is fitted to each assessor's ratings alone."
    checked_assessors = 100
    most_folds = 5

    @property
    def name(self) -> str:
        return type(self.regressor).__name__

    def fit(self, tastings: Tastings, seed: int, watch: Watcher | None = None) -> Surfaces:
        return RegressorSurfaces(fit_each(self._fit_one, tastings, seed, self.jobs or 1), tastings.scale)

    def _fit_one(self, levels: Array, ratings: Array, seed: int) -> tuple[Any, float]:
        from sklearn.base import clone

        model = clone(self.regressor)
        settings = model.get_params()
        unseeded = [name for name in settings if name.endswith("random_state") and settings[name] is None]
        model.set_params(**dict.fromkeys(unseeded, seed)).fit(levels, ratings)
        return model, float(ratings.mean())


@dataclass(frozen=True)
class RegressorSurfaces(Surfaces):
    fitted: Sequence[tuple[Any, float]]  # each assessor's model, and their mean for where it gives NaN
    scale: Scale

    def liking(self, levels: Array, rows: Rows) -> Array:
        pairs = (self.fitted[row] for row in rows)
        liking = [np.nan_to_num(np.ravel(model.predict(levels.copy())), nan=mean) for model, mean in pairs]
        return np.array(liking, float).clip(self.scale.low, self.scale.high)

    def formulas(self) -> list[str]:
        return [""] * len(self.fitted)
