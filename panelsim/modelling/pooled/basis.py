"""The terms in use, on a common footing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled.terms import Term, starting_terms, values
from panelsim.modelling.region import Region

SCATTERED = 400


@dataclass(frozen=True)
class Basis:
    """Column 0 is the constant. The others have mean 0 and variance 1 over `points`."""

    region: Region
    points: Array  # the tested recipes, then others scattered among them
    terms: tuple[Term, ...]
    families: tuple[str, ...]

    @classmethod
    def starting(cls, region: Region, rng: np.random.Generator) -> Self:
        groups = starting_terms(region.varied.tolist())
        terms = tuple(term for group in groups.values() for term in group)
        families = tuple(family for family, group in groups.items() for _ in group)
        return cls(region, np.vstack([region.levels, region.scatter(SCATTERED, rng)]), terms, families)

    def adding(self, term: Term) -> Self:
        return replace(self, terms=(*self.terms, term), families=(*self.families, "evolved"))

    def replacing(self, column: int, term: Term) -> Self:
        return replace(self, terms=(*self.terms[: column - 1], term, *self.terms[column:]))

    def columns_of(self, *families: str) -> NDArray[np.intp]:
        return np.array([i for i, family in enumerate(self.families, 1) if family in families], np.intp)

    @cached_property
    def personal(self) -> NDArray[np.intp]:
        """The columns on which each assessor has a coefficient of their own."""
        return np.append(0, self.columns_of("line", "square", "evolved"))

    @cached_property
    def tested(self) -> Array:
        return self._standardised(self._raw[: len(self.region.levels)])

    def at(self, levels: Array) -> Array:
        return self._standardised(values(self.terms, self.region.standardise(levels)))

    @cached_property
    def _raw(self) -> Array:
        return values(self.terms, self.region.standardise(self.points))

    def _standardised(self, raw: Array) -> Array:
        columns = (raw - self._raw.mean(axis=0)) / np.maximum(self._raw.std(axis=0), 1e-6)
        return np.column_stack([np.ones(len(raw)), columns])
