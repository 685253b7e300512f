"""Every assessor's printed formula: their own centres and coefficients for the chosen terms."""

from collections.abc import Iterator, Sequence

import numpy as np

from panelsim.modelling.engine import Array, Rows
from panelsim.modelling.formula import clipped, decimals_for, number, signed
from panelsim.modelling.pooled.fitting import Fit, Projection, in_use
from panelsim.modelling.pooled.printing import Term, printed
from panelsim.modelling.pooled.terms import FIRST, SHAPE
from panelsim.modelling.region import Region
from panelsim.ratings.table import Scale

ROUNDING = 0.002  # of the scale's length: the most that a coefficient's last digit is worth
BLOCK = 2000  # assessors
FARTHEST_SHIFT = 0.9  # half ranges


def blocks(rows: Rows) -> Iterator[Rows]:
    return (rows[start : start + BLOCK] for start in range(0, len(rows), BLOCK))


def personal_terms(
    fit: Fit, small: Array, ways: Array, traits: Array, region: Region, names: Sequence[str]
) -> list[Term]:
    """Assessors' liking at the fit's points is `traits @ ways`, of which the first is the panel's mean."""
    terms, own = np.concatenate([fit.terms, small]), np.pad(fit.own, [(0, len(small)), (0, 0)])
    departures = Projection(fit.columns, in_use(fit.own), fit.points.weighted(ways[1:]))
    slopes = np.concatenate([fit.mean.coefficients, departures.coefficients], axis=2)
    result = []
    for index in np.lexsort(
        [terms[:, 0, SHAPE], terms[:, 0, FIRST], np.arange(len(terms)) >= len(fit.terms)]
    ):
        shifts = [np.zeros(1)] * own.shape[1]
        for factor in np.flatnonzero(own[index]):
            size, slope = (traits @ slopes[index, row] for row in (0, 1 + factor))
            shift = slope * size / (size**2 + 0.02 * np.mean(size**2) + 1e-12)
            shifts[factor] = shift.clip(-FARTHEST_SHIFT, FARTHEST_SHIFT)
        result.append(printed(terms[index], shifts, fit.points.zero, region, names))
    return result


class Formulas:
    """Coefficients are fitted to `traits @ ways` at the weighted `levels`, and rounded."""

    def __init__(
        self, terms: Sequence[Term], names: Sequence[str], scale: Scale, levels: Array, weight: Array,
        ways: Array, traits: Array,
    ) -> None:  # fmt: skip
        self.terms, self._names, self._scale = sorted(terms, key=lambda term: not term.personal), names, scale
        self._own = sum(term.personal for term in terms)
        parts = [
            self._fitted(levels, weight, traits[rows] @ ways, rows) for rows in blocks(np.arange(len(traits)))
        ]
        self._constants, self._coefficients = (np.concatenate(each) for each in zip(*parts, strict=True))

    def _columns(self, levels: Array, rows: Rows) -> tuple[Array, Array]:
        """Assessors by terms with own centres by recipes, and the other terms by recipes."""
        recipes = dict(zip(self._names, levels.T, strict=True))
        own = np.empty((len(rows), self._own, len(levels)))
        for index in range(self._own):
            own[:, index] = self.terms[index].value(recipes, rows)
        return own, np.array([term.value(recipes) for term in self.terms[self._own :]]).reshape(
            -1, len(levels)
        )

    def _fitted(self, levels: Array, weight: Array, liking: Array, rows: Rows) -> tuple[Array, Array]:
        (own, shared), root = self._columns(levels, rows), np.sqrt(weight)
        own_middle, shared_middle, middle = own @ weight, shared @ weight, liking @ weight
        own, shared, liking = (
            own - own_middle[..., None],
            shared - shared_middle[:, None],
            liking - middle[:, None],
        )
        reach = np.append(np.abs(own[:200]).max(axis=(0, 2)), np.abs(shared).max(axis=1)) + 1e-300
        own, shared, liking = (
            own * (root / reach[: self._own, None]),
            shared * root / reach[self._own :, None],
            liking * root,
        )
        solver = np.linalg.solve(shared @ shared.T + 1e-7 * np.eye(len(shared)), shared)
        through = own @ solver.T
        left = own - through @ shared
        gram = left @ left.swapaxes(1, 2) + 1e-5 * np.eye(self._own)
        slopes = np.linalg.solve(gram, left @ liking[..., None])[..., 0]
        coefficients = (
            np.column_stack([slopes, liking @ solver.T - np.einsum("na,nab->nb", slopes, through)]) / reach
        )
        step = ROUNDING * (self._scale.high - self._scale.low) or ROUNDING
        for column, each in zip(coefficients.T, reach, strict=True):
            column[:] = column.round(decimals_for(step / each)) if each > 1e-200 else 0
        middle -= (coefficients[:, : self._own] * own_middle).sum(axis=1) + coefficients[
            :, self._own :
        ] @ shared_middle
        return middle.round(decimals_for(step)), coefficients

    def unclipped(self, levels: Array, rows: Rows) -> Array:
        """Assessors by recipes."""
        parts = [np.empty((0, len(levels)))]
        for block in blocks(rows):
            (own, shared), slopes = self._columns(levels, block), self._coefficients[block]
            total = np.einsum("na,nap->np", slopes[:, : self._own], own) + slopes[:, self._own :] @ shared
            parts.append(self._constants[block, None] + total)
        return np.vstack(parts)

    def texts(self) -> list[str]:
        shared, texts = [term.text() for term in self.terms[self._own :]], []
        for row, (constant, slopes) in enumerate(
            zip(self._constants.tolist(), self._coefficients.tolist(), strict=True)
        ):
            terms = [term.text(row) for term in self.terms[: self._own]] + shared
            parts = [f"{signed(slope)} * {term}" for slope, term in zip(slopes, terms, strict=True) if slope]
            texts.append(clipped(number(constant) + "".join(parts), self._scale))
        return texts
