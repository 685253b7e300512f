"""Which classes of the mixture are separate segments."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, chdtri, comb

from panelsim.ratings.taste import starts
from panelsim.ratings.taste.counts import chance_gain, merit
from panelsim.ratings.taste.fitting import TasteSteps
from panelsim.ratings.taste.model import EVEN_HALVES, Model
from panelsim.ratings.taste.tastes import Tastes
from panelsim.segmentation.splits import Split
from panelsim.segmentation.threshold.gaps import Gap, find_gaps
from panelsim.segmentation.threshold.groups import EVEN_NOISE
from panelsim.segmentation.threshold.path import lead_over_path

# Segments must pass every test, so together they err less often than any one.
GAP_ALPHA, RIVAL_ALPHA = 0.15, 0.01
TWO_PEAKS = 2.0  # the distance from which two equal normal classes make two peaks
MANY_CLASSES, LONG_PIECES = 5, 5.0
USUAL_CUT = 3.0  # about how far apart a mixture puts the pieces of a spread; 1 more if it had no noise


@dataclass(frozen=True)
class Finding:
    model: Model  # the mixture that was tested
    gaps: list[Gap]
    p_value: float  # that there is no gap anywhere
    segment_of_class: NDArray[np.intp]  # all 0 where no segments are shown
    reason: str


def weigh(tastes: Tastes, splits: list[Split]) -> Finding:
    model, smooth = tastes.search.simplest_good(2), tastes.search.best(1)
    gaps, p_value, reason = [], 1.0, "no better than smooth taste"
    # Each class after the first has a share and a spread to spare, and its angle to each factor.
    further = model.n_classes - 1
    if merit(model) - merit(smooth) > chance_gain(model) + _rarely_reached(further * (2 + model.n_factors)):
        gaps = _gaps(tastes, model)
        p_value, reason = chance_of_no_gap(gaps, tastes.drawn.size), "no gap shown"
    if p_value < GAP_ALPHA:
        if lead_over_path(tastes.drawn, model, tastes.search) > _rarely_reached(2 * further):
            return Finding(model, gaps, p_value, _joined(model, gaps, USUAL_CUT + tastes.blurred), "separate")
        reason = "no better than a bent path"
    for split in splits:
        if split.beyond_the_ends and _stands_alone(split.product, smooth):
            return Finding(_around(split, tastes), gaps, p_value, np.arange(2), "split by one product")
    return Finding(model, gaps, p_value, np.zeros(model.n_classes, np.intp), reason)


def _rarely_reached(spare_parameters: int) -> float:
    return float(chdtri(spare_parameters, RIVAL_ALPHA)) / 2


def _gaps(tastes: Tastes, model: Model) -> list[Gap]:
    """Scores that are drawn under smooth taste understate a gap by about as much as scores drawn under the
    mixture overstate it, so the mean of the two stands for the categories' own likelihood. Close classes,
    which the draws can part or join at will, get the lesser."""
    smooth = tastes.search.widest_single
    if model.distances.max() < TWO_PEAKS:
        return []
    scores, refitted = tastes.redrawn(model, tastes.drawn, np.random.default_rng([tastes.seed, 2]), 3)
    over = find_gaps(scores, refitted, smooth)
    under = find_gaps(tastes.drawn, model, smooth, [gap.classes for gap in over])
    return [
        replace(
            a,
            evidence=(a.evidence + b.evidence) / 2
            if a.distance > _widest_cut(over)
            else min(a.evidence, b.evidence),
        )
        for a, b in zip(over, under, strict=True)
    ]


def _widest_cut(gaps: list[Gap]) -> float:
    """How far apart the pieces of a flat spread can seem. The many pieces of a long, bent one seem further
    apart than two halves, since each is long in a direction of its own that the mixture does not see."""
    return EVEN_HALVES if len(gaps) + 1 < MANY_CLASSES else LONG_PIECES


def chance_of_no_gap(gaps: list[Gap], assessors: float) -> float:
    """Where taste is flat, twice each pair's evidence is at most a chi-square on 1 degree of freedom half of
    the time, and nothing otherwise. Classes that are no further apart than the pieces of a flat spread can
    be mere bends in it, so they must first pay a price that grows with the panel."""
    wide = [gap.evidence for gap in gaps if gap.distance > _widest_cut(gaps)]
    close = [
        gap.evidence - math.log(assessors) for gap in gaps if TWO_PEAKS < gap.distance <= _widest_cut(gaps)
    ]
    counted = np.array(wide + close).clip(0)
    freedoms = np.arange(1, len(counted) + 1)
    chances = comb(len(counted), freedoms) / 2 ** len(counted)
    return float(chances @ chdtrc(freedoms, 2 * counted.sum())) if counted.any() else 1.0


def _joined(model: Model, gaps: list[Gap], usual_cut: float) -> NDArray[np.intp]:
    """Once some gap is shown, neighbours stay apart unless a bridge between them is the likelier."""
    bridged = np.zeros((model.n_classes,) * 2, bool)
    for gap in gaps:
        bridged[gap.classes] = gap.distance < TWO_PEAKS or gap.evidence < 3 * (usual_cut - gap.distance)
    return connected_components(bridged)[1]


def _stands_alone(product: int, smooth: Model) -> bool:
    """Most of the disagreement about it is neither noise nor foretold by the other products."""
    covariance = smooth.loadings.T @ smooth.loadings + np.diag(smooth.noise)
    unforetold = 1 / np.linalg.inv(covariance).diagonal()
    usual = np.median(np.delete(unforetold, product))
    return bool(unforetold[product] > max(2 * usual, covariance[product, product] / 2))


def _around(split: Split, tastes: Tastes) -> Model:
    scores = tastes.sample.plain_scores
    low = tastes.sample.ratings.matrix()[:, split.product] < split.border
    start = starts.with_product_split(scores, tastes.search.best(1), split.product, low)
    return TasteSteps(scores, noise_prior=EVEN_NOISE).fit([start])
