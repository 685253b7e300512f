"""The result of `segment`."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.effects import serving_effects
from panelsim.ratings.sentences import cautions
from panelsim.report.result import Result
from panelsim.segmentation.detectable import detectable_separation
from panelsim.segmentation.method import Method
from panelsim.segmentation.profiles import Resampled, adjusted_matrix, resample, segment_means

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Array = NDArray[np.float64]

INTERVAL = 2.0  # standard errors in a 95% interval, when they come from about 60 resamples
STABLE = 0.75  # the usual Jaccard overlap for calling a cluster stable


class Segmentation(Result):
    """Segments are numbered from 1, the largest first. Each table is worked out when first read."""

    def __init__(
        self,
        method: str,
        fitted: Method,
        ratings: CodedRatings,
        assessor_rank: NDArray[np.intp],
        product_rank: NDArray[np.intp],
        seed: int,
        resamples: int,
    ) -> None:
        self.method, self.fitted, self.resamples = method, fitted, resamples
        self._ratings, self._seed = ratings, seed
        # The fit has its own order; these put assessors and products back in the caller's.
        self._rows, self._columns = assessor_rank, product_rank
        self._membership = fitted.membership[:, np.argsort(-fitted.membership.sum(axis=0), kind="stable")]
        self.n_segments: int = self._membership.shape[1]
        self.evidence = fitted.evidence.assign(chosen=fitted.evidence["segments"] == self.n_segments)

    @cached_property
    def assignments(self) -> pd.DataFrame:
        """Each assessor's likeliest segment, and its probability."""
        membership = self._membership[self._rows]
        return pd.DataFrame(
            {
                "assessor": self._ratings.assessors[self._rows],
                "segment": membership.argmax(axis=1) + 1,
                "probability": membership.max(axis=1).round(6),
            }
        )

    @cached_property
    def probabilities(self) -> pd.DataFrame:
        """Assessors by segments."""
        segments = pd.RangeIndex(1, self.n_segments + 1, name="segment")
        return pd.DataFrame(self._membership[self._rows], pd.Index(self.assignments["assessor"]), segments)

    @cached_property
    def imputed(self) -> pd.DataFrame:
        """Every assessor and product: the rating where `observed`, and its prediction elsewhere."""
        rows, columns = np.repeat(self._rows, len(self._columns)), np.tile(self._columns, len(self._rows))
        return pd.DataFrame(
            {
                "assessor": self._ratings.assessors.take(rows),
                "product": self._ratings.products.take(columns),
                "rating": self._completed[rows, columns],
                "observed": ~np.isnan(self._adjusted[rows, columns]),
            }
        )

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """Each segment's mean liking of each product, with a 95% interval."""
        scale = self._ratings.scale
        liking = self._means[:, self._columns].ravel()
        margin = INTERVAL * self._resampled.mean_error[:, self._columns].ravel()
        bounded = np.clip([liking, liking - margin, liking + margin], scale.low, scale.high).round(4)
        return pd.DataFrame(
            {
                "segment": np.repeat(np.arange(1, self.n_segments + 1), len(self._columns)),
                "product": self._ratings.products[np.tile(self._columns, self.n_segments)],
                **dict(zip(["liking", "low", "high"], bounded, strict=True)),
            }
        )

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """Each segment's members, share with a 95% interval, stability, and best and least liked products."""
        share, margin = self._membership.mean(axis=0), INTERVAL * self._resampled.share_error
        return pd.DataFrame(
            {
                "segment": np.arange(1, self.n_segments + 1),
                "assessors": np.bincount(self._membership.argmax(axis=1), minlength=self.n_segments),
                "share": share,
                "low": np.maximum(share - margin, 0),
                "high": np.minimum(share + margin, 1),
                "stability": self._resampled.stability,
                "best_liked": self._ratings.products[self._means.argmax(axis=1)],
                "least_liked": self._ratings.products[self._means.argmin(axis=1)],
            }
        ).round(4)

    @cached_property
    def preference_map(self) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Assessors and products on the first two principal axes of taste."""
        taste = self._completed - self._completed.mean(axis=0)
        taste -= taste.mean(axis=1, keepdims=True)
        axes = np.linalg.eigh(taste.T @ taste)[1][:, :-3:-1]
        axes *= np.where(axes[0] < 0, -1, 1)
        assessors = pd.DataFrame((taste @ axes)[self._rows], columns=["x", "y"])
        products = pd.DataFrame(axes[self._columns], columns=["x", "y"])
        return self.assignments.join(assessors), products.assign(
            product=self._ratings.products[self._columns]
        )

    @cached_property
    def detectable_separation(self) -> float:
        """The default method reports two equal segments this many scale points apart about 4 times in 5."""
        return detectable_separation(self._adjusted)

    @cached_property
    def patterns(self) -> Array:
        """Factors by products: tastes that go together, as shares of the SD that is left within segments."""
        model = self.fitted.model  # type: ignore[attr-defined]
        loadings = model.loadings[1:, self._columns]
        loadings = loadings - loadings.mean(axis=1, keepdims=True)
        return loadings / np.sqrt((loadings**2).sum(axis=0).mean() + model.unpack()[1].mean())

    def in_callers_order(self, by_product: Array) -> Array:
        return by_product[:, self._columns]

    @cached_property
    def _adjusted(self) -> Array:
        return adjusted_matrix(self._ratings)

    @cached_property
    def _means(self) -> Array:
        return segment_means(self._adjusted, self._membership)

    @cached_property
    def _completed(self) -> Array:
        matrix, scale = self._ratings.matrix(), self._ratings.scale
        return np.where(np.isnan(matrix), self.fitted.predict().clip(scale.low, scale.high).round(4), matrix)

    @cached_property
    def _resampled(self) -> Resampled:
        return resample(self.fitted, self._adjusted, self._membership, self.resamples, self._seed)

    def answer(self) -> list[str]:
        sentences = self._describe_none() if self.n_segments == 1 else self._describe_segments()
        if not self.fitted.guards_against_false_segments:
            sentences.append(
                f"The {self.method} method often reports segments where there are none; "
                "check with the default method before acting on these."
            )
        return [*sentences, *cautions(serving_effects(self._ratings)[1], self._ratings.scale)]

    def _describe_none(self) -> list[str]:
        people = f"{self._ratings.n_assessors:,} assessors"
        if self.fitted.preferred != 1:
            return [
                f"The {people} were treated as one segment, as asked.",
                f"Left to choose, the method finds {self.fitted.preferred} segments.",
            ]
        scale, least = self._ratings.scale, self.detectable_separation
        reach = (
            f"A study like this would usually detect two equal segments whose liking differs by {least:.1f} "
            "points or more a product; closer or smaller segments could have been missed."
            if least < (scale.high - scale.low) / 2
            else "The study is too small to detect even very different segments, so it cannot rule them out."
        )
        return [f"No reliable segments: the {people} do not fall into separate groups by taste.", reach]

    def _describe_segments(self) -> list[str]:
        people, count = f"{self._ratings.n_assessors:,} assessors", self.n_segments
        groups = "; ".join(f"{row.share:.0%} like {row.best_liked} best" for row in self.sizes.itertuples())
        if self.fitted.preferred == count:
            finding = f"The {people} fall into {count} segments: {groups}."
        else:
            supported = "no segments" if self.fitted.preferred == 1 else f"{self.fitted.preferred} segments"
            finding = f"The {people} were split in {count} as asked, but the evidence is for {supported}."
        weakest = self.sizes["stability"].min()
        verdict = (
            "so the segments are stable" if weakest >= STABLE else "so treat their boundaries with caution"
        )
        sureness = f"In resampled panels the weakest segment keeps an overlap of {weakest:.0%}, {verdict}."
        if (self._membership.max(axis=1) < 1).any():
            right = self.assignments["probability"].mean()
            sureness = f"The model puts the average assignment at {right:.0%} sure. {sureness}"
        return [finding, sureness]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "segment_sizes": self.sizes,
            "segment_profiles": self.profiles,
            "segment_evidence": self.evidence,
            "segments": self.assignments,
            "imputed": self.imputed,
        }

    def summary(self) -> dict[str, Any]:
        return {
            "n_segments": self.n_segments,
            "method": self.method,
            "preferred_segments": self.fitted.preferred,
            "segment_shares": self.sizes["share"].tolist(),
            "segment_stability": self.sizes["stability"].tolist(),
            "mean_probability": float(self.assignments["probability"].mean()),
            "detectable_separation": self.detectable_separation,
        }

    def plot(self) -> "Figure":
        """Each segment's liking of the products."""
        from panelsim.segmentation.plots import plot_profiles

        return plot_profiles(self.profiles, self.sizes)
