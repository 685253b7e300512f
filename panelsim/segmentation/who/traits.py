"""The assessors' traits beside their ratings. Every table here is of levels, never of people."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from panelsim.files.words import listed
from panelsim.ratings.coded import CodedRatings
from panelsim.reading.people import match_people, read_people, traits_of
from panelsim.runtime.errors import InputError
from panelsim.segmentation.means import Array, segment_means
from panelsim.segmentation.who.levels import FEWEST_IN_A_LEVEL, Levels, levels_of
from panelsim.segmentation.who.links import Habits, Link

RISK = 0.05  # of any false link, among all the traits
FEWEST_TASTERS = 5  # behind a level's mean for one product


def gather_traits(ratings: pd.DataFrame, people: Any, assessors: pd.Index) -> pd.DataFrame | None:
    """`assessors` by the traits that were read with the ratings and those in the table `people`."""
    tables = [traits_of(ratings), None if people is None else read_people(people)]
    matched = [match_people(table, assessors.tolist()) for table in tables if table is not None]
    if not matched:
        return None
    traits = pd.concat([table.reset_index(drop=True) for table in matched], axis=1)
    if len(twice := traits.columns[traits.columns.duplicated()]):
        raise InputError(f"Both the ratings and the table of people give {listed(twice)}. Give it only once.")
    return traits


@dataclass(frozen=True, eq=False)
class Who:
    """Arrays have a row for each assessor of `ratings`."""

    people: pd.DataFrame
    ratings: CodedRatings
    adjusted: Array  # by products
    felt: Array  # the same on the latent scale
    membership: Array  # by groups
    places: Array  # on the preference map

    @cached_property
    def traits(self) -> pd.DataFrame:
        """A row a trait. The p-values allow for the number of traits that could be tested."""
        known = self.people.notna()
        links = pd.DataFrame([self._link(name) for name in self.people], self.people.columns)
        links = (links * len(self._levels)).clip(upper=1)
        taste, liking = links["taste"] < RISK, links["liking"] < RISK
        table = pd.DataFrame(
            {
                "p_value": links[["taste", "liking"]].min(axis=1),
                "linked": taste | liking,
                "with_taste": taste,
                "with_liking": liking,
                "assessors": known.sum(),
                "explained": pd.Series({name: self._explained(name) for name in self._levels}, dtype=float),
                **links.add_suffix("_p_value"),
            },
            self.people.columns,
        )
        return table.sort_values("p_value", kind="stable").rename_axis("trait").reset_index()

    @cached_property
    def levels(self) -> pd.DataFrame:
        """A row a level: its size, typical mark, leanings, place on the map and shares in the groups."""
        groups = [f"group_{number + 1}" for number in range(self.membership.shape[1])]
        products, rows = self.ratings.products, []
        figures = np.column_stack([self._habits.level, self.places, self.membership])
        for name, levels in self._levels.items():
            members, liking = self._members(name), self._liking[name]
            sizes, seen = members.sum(axis=0), ~np.isnan(liking)
            leaning = np.where(seen, liking - self._means, np.nan)
            for code, means in enumerate(members.T @ figures / sizes[:, None]):
                picks = (liking[code], leaning[code], -leaning[code])
                named = [products[np.nanargmax(each)] if seen[code].any() else None for each in picks]
                rows.append([name, levels.names[code], int(sizes[code]), *named, *means])
        columns = ["trait", "level", "assessors", "best_liked", "leans_to", "leans_from", "typical_mark"]
        return pd.DataFrame(rows, columns=[*columns, "x", "y", *groups]).round(4)

    @cached_property
    def liking(self) -> pd.DataFrame:
        """Each level's mean liking of each product, left blank where very few of them tasted it."""
        rows = [
            (name, level, product, mean)
            for name, levels in self._levels.items()
            for level, means in zip(levels.names, self._liking[name].round(4), strict=True)
            for product, mean in zip(self.ratings.products, means, strict=True)
        ]
        return pd.DataFrame(rows, columns=["trait", "level", "product", "liking"])

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"traits": self.traits, "trait_levels": self.levels, "trait_liking": self.liking}

    def furthest_apart(self, name: str, *, in_taste: bool) -> pd.DataFrame:
        """The rows of `levels` for the two that differ most surely, in taste or in typical mark."""
        levels, members = self.levels[self.levels["trait"] == name], self._members(name)
        sizes = members.sum(axis=0)
        habit = self._habits.departures if in_taste else self._habits.level[:, None]
        means = members.T @ habit / sizes[:, None]
        pair = max(
            map(list, combinations(range(len(sizes)), 2)),
            key=lambda pair: (np.diff(means[pair], axis=0) ** 2).sum() / (1 / sizes[pair]).sum(),
        )
        gap, products = means[pair[0]] - means[pair[1]], self.ratings.products
        leanings = {"leans_to": products[[gap.argmax(), gap.argmin()]]} if in_taste else {}
        return levels.iloc[pair].assign(**leanings)

    @cached_property
    def _levels(self) -> dict[str, Levels]:
        """Of the traits that can be tested."""
        known = {name: values.dropna() for name, values in self.people.items()}
        levels = {name: levels_of(each) for name, each in known.items() if len(each) >= 2 * FEWEST_IN_A_LEVEL}
        return {name: each for name, each in levels.items() if len(each.names) > 1}

    @cached_property
    def _means(self) -> Array:
        return segment_means(self.adjusted, np.ones((len(self.adjusted), 1)))[0]

    @cached_property
    def _habits(self) -> Habits:
        return Habits.of(self.adjusted, self._means, self.felt, self.ratings.scale)

    @cached_property
    def _liking(self) -> dict[str, Array]:
        rated, scale, liking = ~np.isnan(self.adjusted), self.ratings.scale, {}
        for name in self._levels:
            members = self._members(name)
            means = segment_means(self.adjusted, members).clip(scale.low, scale.high)
            liking[name] = np.where(members.T @ rated >= FEWEST_TASTERS, means, np.nan)
        return liking

    def _members(self, name: str) -> Array:
        """Assessors by levels."""
        levels = self._levels[name]
        members = np.zeros((len(self.people), len(levels.names)))
        members[np.flatnonzero(self.people[name].notna()), levels.codes] = 1
        return members

    def _link(self, name: str) -> Link:
        if name not in self._levels:
            return Link()
        values = self.people[name]
        return self._habits.link(values.notna().to_numpy(), values.dropna(), self._levels[name])

    def _explained(self, name: str) -> float:
        """The share of the disagreement that lies between the levels, beyond what chance puts there."""
        known = self.people[name].notna().to_numpy()
        members, departures = self._members(name)[known], self._habits.departures[known]
        rated = ~np.isnan(self.adjusted[known])
        departures = (departures - departures.sum(axis=0) / rated.sum(axis=0).clip(1)) * rated
        tasters = members.T @ rated
        between = ((members.T @ departures) ** 2 / tasters.clip(1)).sum() / max((departures**2).sum(), 1e-9)
        products = rated.any(axis=0).sum()
        chance = (np.count_nonzero(tasters) - products) / max(rated.sum() - products, 1)
        return round(max(float(between - chance), 0) / max(1 - float(chance), 1e-9), 4)
