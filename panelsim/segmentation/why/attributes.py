"""The sensory profile beside the liking of the panel and of its groups."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtrit

from panelsim.files.words import listed
from panelsim.ratings.drivers import (
    RISK,
    Driver,
    driver_effects,
    find_drivers,
    shuffled_p_values,
    standardised,
)
from panelsim.reading.names import places_among
from panelsim.reading.profile import read_profile
from panelsim.runtime.errors import InputError
from panelsim.segmentation.maps.external import ExternalMap
from panelsim.segmentation.maps.internal import PreferenceMap
from panelsim.segmentation.means import Array

TASTE_AXES = 6  # later ones hold little but noise


def profile_of(source: Any, products: pd.Index) -> pd.DataFrame:
    """`products` by attributes."""
    profile = read_profile(source, rated=products).set_index("product")
    places = places_among(products.astype(str).tolist(), profile.index.astype(str).tolist())
    if (places < 0).any():
        raise InputError(
            f"There is no sensory profile for the rated {listed(products[places < 0])}. The profiles are for "
            f"{listed(profile.index)}. Use the same product names in both."
        )
    profile = profile.iloc[places].set_axis(products)
    if standardised(profile).empty:
        raise InputError("Every rated product has the same sensory profile, so it cannot explain liking.")
    return profile


@dataclass(frozen=True, eq=False)
class Why:
    profile: pd.DataFrame  # products by attributes
    liking: Array  # by products: the whole panel, then each group if there are several
    preference_map: PreferenceMap
    tastes_differ: bool

    @cached_property
    def drivers(self) -> pd.DataFrame:
        """A row a driver, the strongest first. Each is named in the direction that the panel likes."""
        table, scores = driver_effects(self._drivers, self.liking[0]), self._scores
        table.insert(0, "driver", [driver.name() for driver in self._drivers])
        dividing = self._dividing() if self.tastes_differ else np.ones(len(scores))
        table = table.assign(divides_p_value=dividing, divides_people=dividing < RISK)
        for number, liking in enumerate(self.liking[1:], 1):
            table[f"effect_in_group_{number}"] = scores @ liking / len(liking) * np.ptp(scores, axis=1)
        return table.sort_values("correlation", ascending=False, kind="stable").round(4)

    @cached_property
    def attributes(self) -> pd.DataFrame:
        """A row an attribute. Effects and tests are its driver's, for more of this attribute."""
        signs = [self._drivers[index].signs for index in self.drivers.index]
        table = self.drivers.loc[self.drivers.index.repeat(list(map(len, signs)))].reset_index(drop=True)
        sign = np.array([value for each in signs for value in each.values()])
        table.insert(0, "attribute", [name for each in signs for name in each])
        table.insert(
            2, "direction", np.where(table["supported"], np.where(sign > 0, "more", "less"), "not shown")
        )
        table[["low", "high"]] = np.sort(table[["low", "high"]].mul(sign, axis=0), axis=1)
        effects = [name for name in table if name.startswith("effect")]
        table[effects] = table[effects].mul(sign, axis=0)
        levels = standardised(self.profile).rename(columns=str)[table["attribute"]].to_numpy()
        with_what = np.column_stack([self.liking[0], self.preference_map.products])
        with_what = (with_what - with_what.mean(axis=0)) / with_what.std(axis=0).clip(1e-9)
        table[["correlation", "x", "y"]] = (levels.T @ with_what / len(levels)).round(4)
        return table

    def in_full(self) -> list[str]:
        """Each row of `drivers`, named with all its attributes."""
        return [self._drivers[index].name(most=self.profile.shape[1]) for index in self.drivers.index]

    @cached_property
    def external_map(self) -> ExternalMap | None:
        return ExternalMap.of(self.profile, self.liking)

    @property
    def least_correlation(self) -> float:
        """About how closely liking must follow a driver to stand out among this many, in so few products."""
        df = len(self.profile) - 2
        t = stdtrit(df, 1 - RISK / 2 / len(self._drivers))
        return float(t / np.sqrt(t**2 + df)) if df > 0 else 1.0

    @cached_property
    def _drivers(self) -> list[Driver]:
        return [each.towards(self.liking[0]) for each in find_drivers(self.profile)]

    @property
    def _scores(self) -> Array:
        return np.array([driver.score for driver in self._drivers])

    def _dividing(self) -> Array:
        """p-values: whether people differ more along a driver than along any other contrast of products."""
        axes, scores = self.preference_map.axes[:, :TASTE_AXES].T, self._scores

        def variance(orders: NDArray[np.intp]) -> Array:
            return np.sum([(axis[orders] @ scores.T) ** 2 for axis in axes], axis=0)

        return shuffled_p_values(variance, len(self.profile))
