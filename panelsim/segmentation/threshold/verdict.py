"""Which classes of the mixture are separate segments."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import chdtrc, chdtri, comb

from panelsim.ratings.taste.counts import chance_gain, merit
from panelsim.ratings.taste.model import EVEN_HALVES, TWO_PEAKS, Model
from panelsim.ratings.taste.tastes import Tastes
from panelsim.segmentation.splits import Split
from panelsim.segmentation.threshold.gaps import Gap, find_gaps
from panelsim.segmentation.threshold.islands import find_islands
from panelsim.segmentation.threshold.neighbours import neighbours
from panelsim.segmentation.threshold.path import lead_over_path

# Segments must pass every test, so together they err less often than any one.
GAP_ALPHA, RIVAL_ALPHA = 0.15, 0.01
MANY_CLASSES, LONG_PIECES = 5, 5.0
FLATNESS = 0.03  # an assessor: the most that a flat spread of yes and no makes a mixture gain
VALLEYS, HEAPS = "valleys on the ballot", "split by single products"
USUAL_CUT = 3.0  # about how far apart a mixture puts the pieces of a spread; 1 more if it had no noise


@dataclass(frozen=True)
class Finding:
    model: Model  # the mixture that was tested
    gaps: list[Gap]
    p_value: float  # that there is no gap anywhere
    segment_of_class: NDArray[np.intp]  # all 0 where no segments are shown
    reason: str
    splits: Sequence[Split] = ()  # whose heaps make the segments, in place of the mixture's classes

    @property
    def n_segments(self) -> int:
        return int(self.segment_of_class.max()) + 1

    @property
    def on_the_ballot(self) -> bool:
        """Whether the marks themselves showed the segments, and not the model of taste."""
        return self.reason in (VALLEYS, HEAPS)

    @property
    def separate(self) -> bool:
        return self.n_segments > 1


def weigh(tastes: Tastes, splits: list[Split]) -> Finding:
    """Valleys on the ballot can show segments, and so can beating the rivals, or single products' heaps.
    The finest count that is shown stands."""
    finding, smooth = _of_whole_tastes(tastes), tastes.search.best(1)
    alone = [each for each in splits if each.beyond_the_ends and _stands_alone(each.product, smooth)]
    alone = alone[: int(math.log2(tastes.most_classes))]
    return _around(alone, tastes, finding) if finding.n_segments < 2 ** len(alone) else finding


def _of_whole_tastes(tastes: Tastes) -> Finding:
    if not (islands := find_islands(tastes)):
        return _against_rivals(tastes)
    counted = Finding(islands.model, [], islands.p_value, islands.island_of_class, VALLEYS)
    deep, all_apart = islands.p_value < RIVAL_ALPHA, counted.n_segments == counted.model.n_classes
    if deep and all_apart:
        return counted
    tested = _against_rivals(tastes)
    shown = deep or (all_apart and tested.separate)
    return counted if shown and counted.n_segments > tested.n_segments else tested


def _against_rivals(tastes: Tastes) -> Finding:
    """A large panel's mixture may be too coarse to beat a bent path, so a finer one gets its turn."""
    coarse, fine = tastes.search.simplest_good(2), tastes.search.simplest_good(2, misfit=0)
    finding = _tested(tastes, tastes.pruned(coarse))
    if not finding.separate and fine is not coarse and (finer := tastes.pruned(fine)) is not finding.model:
        return _tested(tastes, finer)
    return finding


def _tested(tastes: Tastes, model: Model) -> Finding:
    one_segment = np.zeros(model.n_classes, np.intp)
    if not _beats_smooth_taste(tastes, model):
        return Finding(model, [], 1.0, one_segment, "no better than smooth taste")
    gaps = _gaps(tastes, model)
    p_value, segments = chance_of_no_gap(gaps, tastes.drawn.size), _joined(tastes, model, gaps)
    if p_value >= GAP_ALPHA or not segments.any():
        return Finding(model, gaps, p_value, one_segment, "no gap shown")
    if lead_over_path(tastes.drawn, model, tastes.search) <= _rarely_reached(2 * (model.n_classes - 1)):
        return Finding(model, gaps, p_value, one_segment, "no better than a bent path")
    if tastes.ballot.coarse and not _beats_smooth_taste_on_the_ballot(tastes, model):
        return Finding(model, gaps, p_value, one_segment, "no better than smooth taste")
    return Finding(model, gaps, p_value, segments, "separate")


def _beats_smooth_taste(tastes: Tastes, model: Model) -> bool:
    return merit(model) - merit(tastes.search.best(1)) > _chance_lead(model)


def _beats_smooth_taste_on_the_ballot(tastes: Tastes, model: Model) -> bool:
    """Scores that are drawn from yes and no keep some of their two heaps, where tastes are strong."""
    lead = tastes.merit_on_the_ballot(model) - tastes.merit_on_the_ballot(tastes.search.best(1))
    return lead > _chance_lead(model) + FLATNESS * tastes.drawn.size


def _chance_lead(model: Model) -> float:
    # Each class after the first has a share and a spread to spare, and its angle to each factor.
    return chance_gain(model) + _rarely_reached((model.n_classes - 1) * (2 + model.n_factors))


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
    pairs = neighbours(refitted)
    over, under = find_gaps(scores, refitted, smooth, pairs), find_gaps(tastes.drawn, model, smooth, pairs)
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


def _joined(tastes: Tastes, model: Model, gaps: list[Gap]) -> NDArray[np.intp]:
    """Once some gap is shown, neighbours stay apart unless a bridge between them is the likelier. Those
    with the same taste, which one marks more strongly, need a gap of their own. Those that are far closer
    than others need some sign of one, since a segment at the ends of the scale is easily cut in two."""
    bridged, in_taste = np.zeros((model.n_classes,) * 2, bool), model.distances_beyond_scale_use
    for gap in gaps:
        needed: float = 3 * (USUAL_CUT + tastes.blurred - gap.distance)
        if 2 * gap.distance < max(each.distance for each in gaps):
            needed = max(needed, 1)
        if in_taste[gap.classes] < TWO_PEAKS:
            needed = max(needed, math.log(tastes.drawn.size))
        bridged[gap.classes] = gap.distance < TWO_PEAKS or gap.evidence < needed
    return connected_components(bridged)[1]


def _stands_alone(product: int, smooth: Model) -> bool:
    """Most of the disagreement about it is neither noise nor foretold by the other products."""
    covariance = smooth.covariance
    unforetold = 1 / np.linalg.inv(covariance).diagonal()
    usual = np.median(np.delete(unforetold, product))
    return bool(unforetold[product] > max(2 * usual, covariance[product, product] / 2))


def _around(splits: list[Split], tastes: Tastes, tested: Finding) -> Finding:
    """The products show gaps. Where the mixture found more segments than their heaps, those are better."""
    tested, heaps = replace(tested, reason=HEAPS, p_value=math.nan), np.arange(2 ** len(splits))
    if tested.gaps and (segments := _joined(tastes, tested.model, tested.gaps)).max() > heaps.max():
        return replace(tested, segment_of_class=segments)
    return replace(tested, segment_of_class=heaps, splits=splits)
