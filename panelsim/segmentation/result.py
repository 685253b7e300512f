"""The result of `segment`."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from panelsim.ratings.effects import adjusted_matrix
from panelsim.ratings.ordering import Ordered
from panelsim.ratings.sentences import cautions
from panelsim.report.result import Result
from panelsim.segmentation import sentences
from panelsim.segmentation.disagreement import disagreement
from panelsim.segmentation.grouping import Grouping
from panelsim.segmentation.maps.internal import PreferenceMap
from panelsim.segmentation.means import Array, segment_means
from panelsim.segmentation.method import Method
from panelsim.segmentation.who import sentences as on_who
from panelsim.segmentation.who.traits import Who
from panelsim.segmentation.why import sentences as on_why
from panelsim.segmentation.why.attributes import Why

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Segmentation(Result):
    """Segments and groups are numbered from 1, the largest first. Each table is worked out when first read.

    Where there are segments, the groups are the segments. Where tastes only vary, there is one segment,
    and the groups are cuts through it.
    """

    def __init__(
        self,
        method: str,
        fitted: Method,
        ordered: Ordered,
        resamples: int,
        people: pd.DataFrame | None,
        profile: pd.DataFrame | None,
    ) -> None:
        self._people, self._profile = people, profile
        self.method, self.fitted, self.resamples, self._ordered = method, fitted, resamples, ordered
        self.n_segments: int = fitted.membership.shape[1]
        self.evidence = fitted.evidence.assign(chosen=fitted.evidence["segments"] == self.n_segments)

    @property
    def verdict(self) -> str:
        """What the evidence shows, whatever count was asked for: "segments", "varied" or "alike"."""
        return self.fitted.verdict

    @property
    def n_groups(self) -> int:
        return self.grouping.count

    @cached_property
    def assignments(self) -> pd.DataFrame:
        """Each assessor's likeliest segment and group, with their probabilities."""
        segments, groups = self._segments.probabilities, self.grouping.probabilities
        return pd.DataFrame(
            {
                "assessor": self._assessors,
                "segment": segments.argmax(axis=1) + 1,
                "probability": segments.max(axis=1).round(6),
                "group": groups.argmax(axis=1) + 1,
                "group_probability": groups.max(axis=1).round(6),
            }
        )

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """Assessors by segments."""
        segments = pd.RangeIndex(1, self.n_segments + 1, name="segment")
        return pd.DataFrame(self._segments.probabilities, self._assessors, segments)

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """Each segment's mean liking of each product, with a 95% interval."""
        return self._segments.profiles("segment")

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """Each segment's members, share with a 95% interval, stability, and best and least liked products."""
        return self._segments.sizes("segment")

    @cached_property
    def group_profiles(self) -> pd.DataFrame:
        return self.grouping.profiles("group")

    @cached_property
    def group_sizes(self) -> pd.DataFrame:
        return self.grouping.sizes("group")

    @cached_property
    def disagreement(self) -> pd.DataFrame:
        """For each product, the SD of people's departures from the panel, and the part that is taste."""
        return disagreement(self.fitted, self._adjusted)

    @property
    def taste_share(self) -> float:
        """Of the variance that is left after products and people's generosity."""
        return float((self.disagreement["taste_sd"] ** 2).sum() / ((self.disagreement["sd"] ** 2).sum() or 1))

    @cached_property
    def imputed(self) -> pd.DataFrame:
        """Every assessor and product: the rating where `observed`, and its prediction elsewhere."""
        ordered = self._ordered
        rows, columns = (
            np.repeat(ordered.rows, len(ordered.columns)),
            np.tile(ordered.columns, len(ordered.rows)),
        )
        observed = ~np.isnan(self._adjusted[rows, columns])
        return pd.DataFrame(
            {
                "assessor": ordered.ratings.assessors.take(rows),
                "product": ordered.ratings.products.take(columns),
                "rating": np.where(
                    observed, ordered.ratings.matrix()[rows, columns], self._predicted[rows, columns]
                ),
                "observed": observed,
            }
        )

    @cached_property
    def preference_map(self) -> PreferenceMap:
        completed = np.where(np.isnan(self._adjusted), self._predicted, self._adjusted)
        return PreferenceMap.of(completed, float((self.disagreement["sd"] ** 2).sum()))

    @cached_property
    def who(self) -> Who | None:
        if self._people is None:
            return None
        places = self.preference_map.assessors
        return Who(
            self._people,
            self._ordered.ratings,
            self._adjusted,
            self.fitted.tastes.felt(),
            self.grouping.membership,
            places,
        )

    @cached_property
    def why(self) -> Why | None:
        if self._profile is None:
            return None
        panel = segment_means(self._adjusted, np.ones((len(self._adjusted), 1)))
        liking = np.vstack([panel, self.grouping.means]) if self.n_groups > 1 else panel
        return Why(self._profile, liking, self.preference_map, self.verdict != "alike")

    @property
    def traits(self) -> pd.DataFrame | None:
        """Whether each trait goes with taste or general liking. None if no traits were given."""
        return self.who.traits if self.who else None

    @property
    def attributes(self) -> pd.DataFrame | None:
        """Each sensory attribute with its driver and direction. None if no profile was given."""
        return self.why.attributes if self.why else None

    @cached_property
    def patterns(self) -> Array:
        """Factors by products: tastes that go together, as shares of the SD that is left within segments."""
        model = self.fitted.tastes.search.best(self.n_segments)
        loadings = model.loadings[1:, self._ordered.columns]
        loadings = loadings - loadings.mean(axis=1, keepdims=True)
        return loadings / np.sqrt((loadings**2).sum(axis=0).mean() + model.noise.mean())

    @property
    def part(self) -> str:
        """What the groups should be called."""
        return "segment" if self.n_groups == self.n_segments and self.verdict == "segments" else "group"

    @property
    def _assessors(self) -> pd.Index:
        return self._ordered.ratings.assessors[self._ordered.rows].rename("assessor")

    @cached_property
    def _adjusted(self) -> Array:
        return adjusted_matrix(self._ordered.ratings)

    @cached_property
    def _predicted(self) -> Array:
        scale = self._ordered.ratings.scale
        return self.fitted.predict().clip(scale.low, scale.high).round(4)

    @cached_property
    def _segments(self) -> Grouping:
        return Grouping(self.fitted, self._ordered, self._adjusted, self.resamples, self.fitted.seed)

    @cached_property
    def grouping(self) -> Grouping:
        if self.n_segments > 1 or self.fitted.groups is self.fitted:
            return self._segments
        return Grouping(self.fitted.groups, self._ordered, self._adjusted, self.resamples, self.fitted.seed)

    def answer(self) -> list[str]:
        fitted, tastes = self.fitted, self.fitted.tastes
        return [
            *sentences.verdict(fitted, self.group_sizes, self.part),
            *sentences.sureness(self.group_sizes, self.assignments["group_probability"], self.part),
            *sentences.on_disagreement(self.disagreement, self.taste_share, tastes.private_variance > 0),
            *(on_who.answer(self.who, self.verdict) if self.who else []),
            *(on_why.answer(self.why, self.part) if self.why else []),
            sentences.on_set_aside(tastes.n_careless, int(tastes.ballot.flat.sum())),
            *cautions(tastes.ballot.confounding, fitted.ratings.scale),
            *([] if fitted.guards_against_false_segments else [sentences.on_method(self.method)]),
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "group_sizes": self.group_sizes,
            "group_profiles": self.group_profiles,
            "segment_sizes": self.sizes,
            "segment_profiles": self.profiles,
            "segment_evidence": self.evidence,
            "disagreement": self.disagreement,
            "segments": self.assignments,
            "imputed": self.imputed,
            **(self.who.tables() if self.who else {}),
            **({"attributes": self.why.attributes} if self.why else {}),
        }

    def summary(self) -> dict[str, Any]:
        tastes, disagreement = self.fitted.tastes, self.disagreement
        return {
            "verdict": self.verdict,
            "n_segments": self.n_segments,
            "n_groups": self.n_groups,
            "method": self.method,
            "preferred_segments": self.fitted.preferred,
            "segment_shares": self.sizes["share"].tolist(),
            "segment_stability": self.sizes["stability"].tolist(),
            "group_shares": self.group_sizes["share"].tolist(),
            "group_stability": self.group_sizes["stability"].tolist(),
            "mean_probability": float(self.assignments["probability"].mean()),
            "taste_share": self.taste_share,
            "split_products": disagreement["product"][disagreement["splits_in_two"]].astype(str).tolist(),
            "n_careless": tastes.n_careless + int(tastes.ballot.flat.sum()),
            "map_explained": self.preference_map.explained.tolist(),
            **({"linked_traits": self.who.traits.query("linked")["trait"].tolist()} if self.who else {}),
            **(
                {"supported_drivers": self.why.drivers.query("supported")["driver"].tolist()}
                if self.why
                else {}
            ),
        }

    def plot(self) -> Figure:
        """Each group's liking of the products."""
        from panelsim.segmentation.plots import plot_profiles

        names = [f"{self.part.capitalize()} {number}" for number in self.group_sizes["group"]]
        return plot_profiles(self.group_profiles, self.group_sizes.assign(name=names))
