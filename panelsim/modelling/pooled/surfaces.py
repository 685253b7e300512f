"""Every assessor's liking as a short formula, and how far from the truth it may be."""

from dataclasses import replace

import numpy as np

from panelsim.modelling.engine import Array, Rows, Surfaces
from panelsim.modelling.pooled.average import Average
from panelsim.modelling.pooled.fitting import Points
from panelsim.modelling.pooled.formulas import Formulas, blocks, personal_terms
from panelsim.modelling.pooled.observed import Cells, Ratings
from panelsim.modelling.pooled.shortening import shorten
from panelsim.modelling.pooled.tastes import Traits, fit_tastes
from panelsim.modelling.pooled.ways import Ways
from panelsim.modelling.region import Region

TESTED_WEIGHT = 0.15  # of the tested recipes, among all those at which a formula follows the average
HIDDEN = 1.4  # fitted so that intervals cover alike on smooth and on sharp shapes
MEAN_DOUBT = 1.3  # candidates of one lineage are alike, so they understate the variance of the mean
NEGLIGIBLE = 0.001  # of the error variance: what a term must remove to be printed


class PooledSurfaces(Surfaces):
    """Predictions come from the printed terms and rounded coefficients, so the formulas are exact."""

    def __init__(
        self, average: Average, ratings: Ratings, sample: Rows, region: Region, refits: int,
        rng: np.random.Generator,
    ) -> None:  # fmt: skip
        self._average, self._ratings, self._region = average, ratings, region
        tastings, count = ratings.tastings, len(region.levels)
        levels = np.vstack([region.levels, region.around(min(60 * len(region.varied), 600), rng)])
        moments = average.at(region.columns(levels))
        self._tested_mean, self._ways = moments.mean[:count], Ways(moments, average.seen)
        ways, unseen = self._ways.at(moments)
        departures = self._departures(sample)
        self._tastes = fit_tastes(ways[:count], departures, average.seen.noise, rng)
        traits = np.vstack([self._traits(rows).mean for rows in blocks(np.arange(tastings.n_assessors))])
        self._means = traits - traits.mean(axis=0)
        self._hidden = self._hidden_variance(self._means[sample] @ ways[:count].T, departures.count)

        weight = np.where(
            np.arange(len(levels)) < count, TESTED_WEIGHT / count, (1 - TESTED_WEIGHT) / (len(levels) - count)
        )
        doubt = self._traits(sample[:100]).covariance.mean(axis=0)
        error = weight @ (moments.variance + unseen + ((ways @ doubt) * ways).sum(axis=1))
        points, least = (
            Points(region.columns(levels), average.seen.zero, weight, tastings.measured),
            NEGLIGIBLE * float(error) + 1e-7,
        )
        surfaces = np.vstack([moments.mean, self._differences(points, ways, least)])
        candidates = [member.terms for member in average.members]
        main, small = shorten(points, surfaces, candidates, average.shares, least, refits)

        standard, weights = (
            np.vstack([moments.mean, ways.T]),
            np.column_stack([np.ones(len(traits)), self._means]),
        )
        printed = personal_terms(main, small, standard, weights, region, tastings.ingredients)
        liking = ratings.unit * standard
        liking[0] += ratings.centre
        self.printed = Formulas(
            printed, tastings.ingredients, tastings.scale, levels, weight, liking, weights
        )

    def _departures(self, rows: Rows) -> Cells:
        cells = self._ratings.cells(rows)
        return replace(cells, rating=cells.rating - self._tested_mean)

    def _traits(self, rows: Rows) -> Traits:
        traits = self._tastes.traits(self._departures(rows))
        return traits if self._ratings.tastings.n_assessors > 1 else Traits(*(0 * each for each in traits))

    def _hidden_variance(self, fitted: Array, count: int) -> float:
        """Of differences between people that are too faint to show in `count` ratings.

        They can be about as large as the standard error of the noise's variance, and are likelier the more
        the recipe matters. Once the `fitted` departures stand clear of that, the traits' doubt covers them.
        """
        faint, found = self._tastes.noise / np.sqrt(count), fitted.var(axis=1).mean()
        return float(HIDDEN * self._tested_mean.std() * faint**2 / (faint + found)) * (len(fitted) > 1)

    def _differences(self, points: Points, ways: Array, least: float) -> Array:
        """The principal components of people's fitted departures, at their size."""
        sizes, axes = np.linalg.eigh(self._means.T @ self._means / len(self._means))
        surfaces = (axes * np.sqrt(np.abs(sizes))).T @ ways.T
        weighted = points.weighted(surfaces)
        sizes, axes = np.linalg.eigh(weighted @ weighted.T)
        return axes[:, sizes > least / 4].T @ surfaces

    def liking(self, levels: Array, rows: Rows) -> Array:
        scale = self._ratings.tastings.scale
        return self.printed.unclipped(levels, rows).clip(scale.low, scale.high)

    def formulas(self) -> list[str]:
        return self.printed.texts()

    def _standard(self, levels: Array, rows: Rows) -> Array:
        return (self.printed.unclipped(levels, rows) - self._ratings.centre) / self._ratings.unit

    def error(self, levels: Array, rows: Rows) -> Array:
        moments = self._average.at(self._region.columns(levels))
        ways, unseen = self._ways.at(moments)
        products = (ways[:, :, None] * ways[:, None]).reshape(len(ways), -1)
        parts = []
        for block in blocks(rows):
            gap = moments.mean + self._means[block] @ ways.T - self._standard(levels, block)
            parts.append(self._traits(block).covariance.reshape(len(block), -1) @ products.T + gap**2)
        shared = MEAN_DOUBT * moments.variance + unseen * self._tastes.size + self._hidden
        return self._ratings.unit * np.sqrt(np.vstack(parts) + shared)

    def change_error(self, paths: Array, rows: Rows, start: Rows, end: Rows) -> Array:
        ways = self._ways.at(self._average.at(self._region.columns(np.vstack(list(paths)))))[0]
        ways, path = ways.reshape(*paths.shape[:2], -1), np.arange(len(paths))
        shared = np.array([self._average.change_variance(self._region.columns(each)) for each in paths])
        parts = []
        for block in blocks(np.arange(len(rows))):
            change = ways[path, end[block]] - ways[path, start[block]]
            parts.append(((change @ self._traits(rows[block]).covariance) * change).sum(axis=2))
        return self._ratings.unit * np.sqrt(np.vstack(parts) + shared[path, start, end])

    def mean_error(self, levels: Array, rows: Rows, against: Array | None = None) -> Array:
        both = levels if against is None else np.vstack([levels, against])
        moments = self._average.at(self._region.columns(both))
        (ways, unseen), variance = self._ways.at(moments), moments.variance
        unseen = unseen + self._hidden
        rows, count = rows[:: len(rows) // 500 + 1], len(rows)
        traits = self._means[rows]
        gap = moments.mean + ways @ traits.mean(axis=0) - self._standard(both, rows).mean(axis=0)
        if against is not None:
            ways, gap = (np.subtract(*np.split(each, 2)) for each in (ways, gap))
            unseen = np.add(*np.split(unseen, 2)) * np.minimum((ways**2).sum(axis=1) / 0.01, 1)
            variance = np.diag(self._average.change_variance(self._region.columns(both)), len(levels))
        spread = self._traits(rows[:200]).covariance.mean(axis=0) + np.cov(traits.T, bias=True)
        # A group that departs from the panel in the ways that were seen will do so in the others too.
        apart = np.mean(traits.mean(axis=0)[1:5] ** 2) if traits.shape[1] > 1 else 0.0
        variance = variance + gap**2 + apart * unseen + ((ways @ spread) * ways).sum(axis=1) / count
        return self._ratings.unit * np.sqrt(variance)
