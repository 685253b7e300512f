"""Everyone who might be recruited: segments, their shares and their tastes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import pdist

from panelsim.maps.interpolated import InterpolatedMap, Interpolation
from panelsim.maps.responses import Array
from panelsim.maps.sensory_map import EXTREME, SensoryMap
from panelsim.maps.tastes import MapTaste, TableTaste, Taste, typical_people
from panelsim.runtime.errors import InputError
from panelsim.runtime.frozen import freeze

WIDEST_BELL = 2.0  # the SD of taste for one product
NO_MAPS = (
    "This scenario states the liking of its own products, so other recipes have no true liking. Give it "
    "recipes and set panel.interpolate = true, or describe tastes by maps, without `liking` or panel.means."
)


def separation(means: Array) -> float:
    """The RMS difference between two segments' centred profiles, averaged over pairs of segments."""
    if len(means) < 2:
        return 0.0
    return float(pdist(means - means.mean(axis=1, keepdims=True)).mean() / np.sqrt(means.shape[1]))


@dataclass(frozen=True, eq=False)
class Population:
    shares: Array
    tastes: Sequence[Taste]
    generosity: float = 0.0  # the SD of what people add to every product
    shifts: Array | None = None  # segments by products, added before clipping to meet stated means
    interpolation: Interpolation | None = None  # carries liking of the products over to other recipes

    def __post_init__(self) -> None:
        vars(self).update(tastes=tuple(self.tastes))
        freeze(self.shares, self.shifts)

    @property
    def n_traits(self) -> int:
        return max(taste.n_traits for taste in self.tastes)

    @property
    def has_maps(self) -> bool:
        """Whether liking follows from the recipe alone, so that untested recipes have a truth too."""
        all_maps = self.shifts is None and all(isinstance(taste, MapTaste) for taste in self.tastes)
        return all_maps or self.interpolation is not None

    def liking(self, segment: NDArray[np.intp], traits: Array, generosity: Array) -> Array:
        """People by products, from −4 to 4."""
        liking = self._unclipped(segment, traits)
        if self.generosity:
            liking += generosity[:, None]
        return liking.clip(-EXTREME, EXTREME, out=liking)

    def at(self, levels: Array) -> Callable[[NDArray[np.intp], Array], Array]:
        """From people's segments and traits to their liking of other recipes, unclipped."""
        if self.interpolation is None:
            return replace(self, tastes=[taste.at(levels) for taste in self._map_tastes()])._unclipped
        weights = self.interpolation.weights(levels)
        return lambda segment, traits: self._unclipped(segment, traits) @ weights

    def own_map(self, segment: int, traits: Array) -> SensoryMap | InterpolatedMap:
        if self.interpolation is not None:
            return InterpolatedMap(self.interpolation, self._unclipped(np.array([segment]), traits[None])[0])
        taste = self._map_tastes()[segment]
        return taste.own_map(traits[: taste.n_traits])

    def _unclipped(self, segment: NDArray[np.intp], traits: Array) -> Array:
        members = [np.flatnonzero(segment == index) for index in range(len(self.tastes))]
        parts = [
            taste.liking(traits.take(rows, axis=0)[:, : taste.n_traits])
            for taste, rows in zip(self.tastes, members, strict=True)
            if len(rows)
        ]
        place = np.empty_like(segment)
        place[np.concatenate(members)] = np.arange(len(segment))
        liking = np.vstack(parts).take(place, axis=0)
        return liking if self.shifts is None else liking + self.shifts[segment]

    @cached_property
    def means(self) -> Array:
        """Segments by products: mean liking, after clipping."""
        freeze(means := np.array([_mean(sample, 0) for sample in self._shifted_samples()]))
        return means

    def with_segment_means(self, means: Array) -> Self:
        """Shifted so that clipping leaves each segment with exactly these means."""
        shifts = [_shift([each], np.ones(1), row) for each, row in zip(self._samples(), means, strict=True)]
        return replace(self, shifts=np.array(shifts))

    def with_panel_means(self, means: Array) -> Self:
        """Every segment shifted alike, so that the whole population has exactly these means."""
        shift = _shift(self._shifted_samples(), self.shares, means)
        return replace(
            self, shifts=shift + (np.zeros_like(self.means) if self.shifts is None else self.shifts)
        )

    def loadings(self) -> Array:
        """Factors by products, with the covariance of everyone's liking before generosity and clipping."""
        people = [taste.liking(typical_people(taste.n_traits)) for taste in self.tastes]
        means = np.array([each.mean(axis=0) for each in people]) + (0 if self.shifts is None else self.shifts)
        means -= self.shares @ means
        within = np.tensordot(self.shares, [np.cov(each.T, bias=True) for each in people], 1)
        variances, directions = np.linalg.eigh(within + means.T * self.shares @ means)
        real = variances > 1e-9
        return (directions[:, real] * np.sqrt(variances[real])).T

    def normal_loadings(self) -> Array:
        """`loadings`, stretched so that one normal population would have these variances after clipping.

        Too wide a bell would pile up at both ends of the scale, and so make groups. What it cannot hold
        becomes independent taste for every product.
        """
        samples = [each.clip(-EXTREME, EXTREME) for each in self._shifted_samples()]
        mean, loadings = self.shares @ self.means, self.loadings()
        wanted = self.shares @ [((sample - mean) ** 2).mean(axis=0) for sample in samples]
        variance = (loadings**2).sum(axis=0) + 1e-12
        centre, stretch = mean.copy(), np.ones_like(mean)
        most = np.minimum(WIDEST_BELL**2 / variance, 3)
        for _ in range(12):
            bell = (
                TableTaste(centre, 0, loadings * stretch**0.5).sample(self.generosity).clip(-EXTREME, EXTREME)
            )
            centre += mean - bell.mean(axis=0)
            lacking = wanted - bell.var(axis=0)
            stretch = (stretch + lacking / variance).clip(0, most)
        at_widest = stretch * variance > WIDEST_BELL**2 - 1e-6
        left, stretched = (lacking.clip(0) * at_widest).mean(), loadings * stretch**0.5
        return np.vstack([stretched, np.sqrt(left) * np.eye(len(mean))]) if left > 0 else stretched

    def _samples(self) -> list[Array]:
        return [taste.sample(self.generosity) for taste in self.tastes]

    def _shifted_samples(self) -> list[Array]:
        shifts = np.zeros(len(self.tastes)) if self.shifts is None else self.shifts
        return [sample + shift for sample, shift in zip(self._samples(), shifts, strict=True)]

    def _map_tastes(self) -> list[MapTaste]:
        if not self.has_maps:
            raise InputError(NO_MAPS)
        return [taste for taste in self.tastes if isinstance(taste, MapTaste)]


def _mean(sample: Array, shift: Array | float) -> Array:
    return (sample + shift).clip(-EXTREME, EXTREME).mean(axis=0)


def _shift(samples: Sequence[Array], shares: Array, target: Array) -> Array:
    """For each product, what to add so that the mean after clipping is `target`."""
    from scipy.optimize.elementwise import find_root

    def excess(shift: Array, product: NDArray[np.intp]) -> Array:
        return shares @ [_mean(sample[:, product], shift) for sample in samples] - target[product]

    target = target.clip(-EXTREME + 1e-9, EXTREME - 1e-9)
    far = EXTREME + max(np.abs(sample).max() for sample in samples)
    return find_root(excess, (-far, far), args=(np.arange(len(target)),), tolerances={"xatol": 1e-11}).x
