"""Short formulas that stand for the fitted tastes, and how far from the truth they may be."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from panelsim.modelling.engine import Array, Rows, Surfaces, Tastings
from panelsim.modelling.formula import decimals_for, evaluate_formula, number, signed
from panelsim.modelling.pooled.tastes import Cells, Tastes
from panelsim.modelling.pooled.terms import Term, text

NEGLIGIBLE = 0.004  # of the error variance: a term that removes less is left out
EXTRA_TERMS = 12  # a formula holds at most two terms an ingredient and this many more
ROUNDING = 0.002  # of the scale's length: the most that a coefficient's last digit is worth
TESTED_WEIGHT = 0.3
BLOCK = 2000


class Ratings:
    """Standardised ratings, handed out as dense blocks of assessors."""

    def __init__(self, tastings: Tastings) -> None:
        self.tastings = tastings
        self.centre = float(np.average(tastings.rating, weights=tastings.weight))
        spread = np.sqrt(np.average((tastings.rating - self.centre) ** 2, weights=tastings.weight))
        self.unit = float(max(spread, (tastings.scale.high - tastings.scale.low) / 100, 1e-9))
        self._order = np.argsort(tastings.assessor, kind="stable")
        self._counts = np.bincount(tastings.assessor)
        self._starts = np.cumsum(self._counts) - self._counts

    def cells(self, rows: Rows) -> Cells:
        counts, shape = self._counts[rows], (len(rows), len(self.tastings.levels))
        offsets = np.repeat(self._starts[rows] - np.cumsum(counts) + counts, counts)
        picked = self._order[offsets + np.arange(counts.sum())]
        cell = np.repeat(np.arange(len(rows)), counts) * shape[1] + self.tastings.recipe[picked]
        each, rating = self.tastings.weight[picked], (self.tastings.rating[picked] - self.centre) / self.unit
        weight, total = (
            np.bincount(cell, v, shape[0] * shape[1]).reshape(shape) for v in (each, each * rating)
        )
        return Cells(total / np.where(weight > 0, weight, 1), np.asarray(weight, float))


def _blocks(rows: Rows) -> Iterable[Rows]:
    return (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))


class PooledSurfaces(Surfaces):
    """Predictions come from the printed terms and rounded coefficients, so the formulas are exact."""

    def __init__(self, tastes: Tastes, ratings: Ratings, sample: Cells) -> None:
        self.tastes, self._ratings, self._scale = tastes, ratings, ratings.tastings.scale
        everyone = np.arange(ratings.tastings.n_assessors)
        self._traits = np.vstack(
            [tastes.traits(ratings.cells(rows)).mean.copy() for rows in _blocks(everyone)]
        )
        basis, known = tastes.patterns.basis, tastes.traits(sample)
        design, variance = tastes.design(basis.points)
        tested = np.arange(len(design)) < len(basis.region.levels)
        weight = np.where(tested, TESTED_WEIGHT / tested.sum(), (1 - TESTED_WEIGHT) / (~tested).sum())
        second, explained = known.second.mean(axis=0), known.mean.T @ known.mean / len(known.mean)
        error = weight @ (variance @ np.diag(second) + ((design @ (second - explained)) * design).sum(axis=1))

        sizes, axes = np.linalg.eigh(explained)
        chosen = _select(
            basis.at(basis.points)[:, 1:],
            design @ axes * np.sqrt(np.abs(sizes)),
            weight,
            error,
            2 * len(basis.region.varied) + EXTRA_TERMS,
        )
        chosen.sort(key=lambda i: (basis.families[i] in ("pair", "evolved"), _first(basis.terms[i]), i))
        self.terms = [text(basis.terms[i], ratings.tastings.ingredients, basis.region) for i in chosen]
        self._evolved = [basis.families[i] == "evolved" for i in chosen]
        self._round(self._columns(basis.points), design, weight)

    def _round(self, columns: Array, design: Array, weight: Array) -> None:
        step, middle = ROUNDING * (self._scale.high - self._scale.low) or ROUNDING, weight @ columns
        spread, root = np.abs(columns - middle).max(axis=0) + 1e-300, np.sqrt(weight)[:, None]
        slopes = np.linalg.lstsq(root * (columns - middle) / spread, root * design)[0] / spread[:, None]
        self._coefficients = self._ratings.unit * self._traits @ slopes.T
        for column, reach in zip(self._coefficients.T, spread, strict=True):
            column[:] = column.round(decimals_for(step / reach))
        level = self._ratings.centre + self._ratings.unit * self._traits @ (weight @ design)
        self._constants = (level - self._coefficients @ middle).round(decimals_for(step))

    @cached_property
    def evolved_terms(self) -> list[str]:
        return [term for term, evolved in zip(self.terms, self._evolved, strict=True) if evolved]

    def _columns(self, levels: Array) -> Array:
        named = dict(zip(self._ratings.tastings.ingredients, levels.T, strict=True))
        columns = [evaluate_formula(term, named) for term in self.terms]
        return np.array(columns).reshape(len(columns), len(levels)).T

    def _unclipped(self, levels: Array, rows: Rows) -> Array:
        return self._constants[rows, None] + self._coefficients[rows] @ self._columns(levels).T

    def liking(self, levels: Array, rows: Rows) -> Array:
        return self._unclipped(levels, rows).clip(self._scale.low, self._scale.high)

    def formulas(self) -> list[str]:
        ends = f", {number(self._scale.low)}, {number(self._scale.high)})"
        return [
            f"clip({number(constant)}"
            + "".join(
                [f"{signed(slope)} * {term}" for slope, term in zip(slopes, self.terms, strict=True) if slope]
            )
            + ends
            for constant, slopes in zip(self._constants.tolist(), self._coefficients.tolist(), strict=True)
        ]

    def error(self, levels: Array, rows: Rows) -> Array:
        design, variance = self.tastes.design(levels)
        products = (design[:, :, None] * design[:, None]).reshape(len(design), -1)
        parts = []
        for block in _blocks(rows):
            traits = self.tastes.traits(self._ratings.cells(block))
            mean = traits.mean @ design.T
            own = traits.second.reshape(len(block), -1) @ products.T - mean**2
            shared = np.einsum("naa->na", traits.second) @ variance.T
            parts.append(own + shared + (mean - self._standard(self._unclipped(levels, block))) ** 2)
        return self._ratings.unit * np.sqrt(np.vstack(parts) + self._unseen_own)

    def mean_error(self, levels: Array, rows: Rows) -> Array:
        design, variance = self.tastes.design(levels)
        traits, printed = self._traits[rows].mean(axis=0), self._unclipped(levels, rows).mean(axis=0)
        sampling = (self.error(levels, rows) ** 2 + self._unclipped(levels, rows).var(axis=0)).mean(axis=0)
        shared = variance @ traits**2 + (design @ traits - self._standard(printed)) ** 2
        return np.sqrt(self._ratings.unit**2 * shared + sampling / len(rows))

    def _standard(self, liking: Array) -> Array:
        return (liking - self._ratings.centre) / self._ratings.unit

    @cached_property
    def _unseen_own(self) -> float:
        """Own tastes that no own term follows look like noise. They are taken as rough as the panel's."""
        patterns = self.tastes.patterns
        followed = patterns.spread[patterns.basis.personal[1:] - 1].sum()
        rough = patterns.spread.sum() + patterns.remainder - followed
        return float(self.tastes.own[1:].sum() * min(rough / followed, 1))


def _first(term: Term) -> int:
    return _first(term.parts[0]) if term.parts else term.ingredient


def _select(columns: Array, targets: Array, weight: Array, error: float, most: int) -> list[int]:
    """Forward selection of the columns that reproduce all the targets best."""
    root = np.sqrt(weight)[:, None]
    columns, targets = root * (columns - weight @ columns), root * (targets - weight @ targets)
    gram, overlap, chosen = columns.T @ columns, columns.T @ targets, []
    for _ in range(most):
        left = np.diag(gram)
        gains = (overlap**2).sum(axis=1) / np.where(left > 1e-3, left, np.inf)
        best = int(gains.argmax())
        if gains[best] < NEGLIGIBLE * error + 1e-6:
            break
        chosen.append(best)
        share = gram[best] / left[best]
        overlap, gram = overlap - np.outer(share, overlap[best]), gram - np.outer(share, gram[best])
    return chosen
