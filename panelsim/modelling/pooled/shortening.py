"""A few terms that stand for the whole average, picked one at a time."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled import terms as genes
from panelsim.modelling.pooled.fitting import Fit, Mask, Points, Projection, in_use
from panelsim.modelling.pooled.smooth import KNOTS
from panelsim.modelling.pooled.terms import (
    ABSENT,
    BELL,
    CENTRE,
    CENTRE_SD,
    FIRST,
    INPUT,
    KINK,
    LEVEL,
    LINE,
    SHAPE,
    SQUARE,
    SUM,
    WAVE,
)  # fmt: skip

EXTRA_TERMS = 12  # a formula holds at most two terms an ingredient and this many more
MOST_PAIRED = 8  # ingredients
MOST_MAPPED, NARROW = 3, -1.0  # ingredients whose pairs also get a grid of peaks, and the gene of their width
MOST_EVOLVED = 60  # terms on offer
MAIN = 8  # how many times the least a main term must remove
MOST_WITH_CENTRES = 9  # main terms. Among more, a slope is mostly making up for its neighbours
NOVEL = 0.01  # the least share of a term that the others must leave unexplained
FARTHEST = 0.45  # the SD of people's own centres, in half ranges, beyond which a slope is no shift


def plain_terms(shares: Array) -> Array:
    """Lines, squares, bends and bells, and pairs of the ingredients with the largest `shares`."""
    single = [(LINE, 0.0), *((shape, knot) for shape in (SQUARE, KINK, BELL) for knot in KNOTS)]
    products = [[(k, *each)] for k in range(len(shares)) for each in single]
    for a, b in combinations(np.sort(np.argsort(-shares)[:MOST_PAIRED]), 2):
        products += [[(a, x, 0.0), (b, y, 0.0)] for x in (LINE, BELL) for y in (LINE, BELL)]
    broad = len(products)
    for a, b in combinations(np.sort(np.argsort(-shares)[:MOST_MAPPED]), 2):
        products += [[(a, BELL, x), (b, BELL, y)] for x in KNOTS for y in KNOTS]
    terms = np.zeros((len(products), genes.MOST_FACTORS, genes.GENES))
    for term, factors in zip(terms, products, strict=True):
        for factor, (ingredient, shape, centre) in zip(term, factors, strict=False):
            factor[FIRST], factor[SHAPE], factor[CENTRE] = ingredient, shape, centre / CENTRE_SD
    terms[broad:, :2, genes.WIDTH] = NARROW
    return terms


def evolved_terms(candidates: Sequence[Array]) -> Array:
    """The last term seen of each of the commonest structures."""
    every = _printable(np.concatenate(candidates)[::-1])
    structure = every[:, :, : genes.MIX].copy()
    structure[:, :, genes.SECOND] *= structure[:, :, INPUT] >= SUM
    structure *= structure[:, :, [SHAPE]] != ABSENT
    rough = np.column_stack([structure.reshape(len(every), 3 * genes.MIX), every[:, 0, CENTRE].round()])
    _, first, counts = np.unique(rough, axis=0, return_index=True, return_counts=True)
    return every[first[np.argsort(-counts, kind="stable")[:MOST_EVOLVED]]]


class _Offer:
    """The terms to choose from."""

    def __init__(self, terms: Array, points: Points, personal: bool) -> None:
        self.terms, self.lengths = terms, _lengths(terms)
        self._rows = in_use((terms[:, :, SHAPE] > LINE) & personal)
        self._columns = points.columns(terms)[self._rows]
        self._whole = np.einsum("cp,cp->c", self._columns, self._columns)

    def _against(self, part: Projection) -> tuple[Array, Array]:
        """Terms by rows: each column's squared coefficient, and the misfit that it would remove."""
        along = (self._columns @ np.vstack([part.left, part.basis]).T) ** 2
        novel = self._whole - along[:, len(part.left) :].sum(axis=1)
        novel[novel < NOVEL * self._whole + 1e-9] = np.inf
        squares, gains = np.zeros((2, *self._rows.shape))
        gains[self._rows] = along[:, : len(part.left)].sum(axis=1) / novel
        squares[self._rows] = gains[self._rows] / novel
        return squares, gains

    def gains(self, fit: Fit, least: float) -> tuple[Array, Mask]:
        """The misfit that each term would remove, with which of its centres as people's own."""
        (shared, mean_gains), (personal, gains) = self._against(fit.mean), self._against(fit.departures)
        own = _are_shifts(shared[:, :1], personal) & (gains[:, 1:] > least)
        return mean_gains[:, 0] + gains[:, 0] + (gains[:, 1:] * own).sum(axis=1), own


def _are_shifts(shared: Array, personal: Array) -> Mask:
    """A slope stands for a moved centre only if its coefficient is small beside the term's, for everyone."""
    return (personal[:, 1:] < FARTHEST**2 * shared) & (personal[:, :1] < 0.25 * shared)


def shorten(
    points: Points, surfaces: Array, candidates: Sequence[Array], shares: Array, least: float, refits: int
) -> tuple[Fit, Array]:
    """The main terms, which begin as those of the nearest of the `candidates`, and small ones to add.

    Each term removes more than `least` of the misfit for each unit of its length.
    """
    plain, personal = plain_terms(shares), len(surfaces) > 1
    offer = _Offer(np.concatenate([plain, evolved_terms(candidates)]), points, personal)
    lines = plain[(plain[:, 0, SHAPE] == LINE) & (plain[:, 1, SHAPE] == ABSENT)]
    main = Fit(
        points, points.weighted(surfaces), lines, np.zeros(lines.shape[:2], bool), points.columns(lines)
    )
    if points.measured:  # a few attributes would stand in for the rest here, but not in a new product
        return main, _grown(main, offer, MAIN * least, False).terms[len(lines) :]
    starts = [
        np.concatenate([_printable(terms), lines])
        for terms in candidates[:: -1 - len(candidates) // (3 * refits)]
    ]
    fits = [main.of(terms, (terms[:, :, SHAPE] > LINE) & personal) for terms in starts]
    main = min(fits, key=lambda fit: fit.misfit + MAIN * least * _lengths(fit.terms).sum())
    main = _tidied(main.keeping(np.arange(len(main.terms)) < len(main.terms) - len(lines), main.own), least)
    for _ in range(min(refits, 2)):
        main = _tidied(_grown(main, offer, MAIN * least, True).refitted(refits // 2 + 1), MAIN * least)
    if len(main.terms) > MOST_WITH_CENTRES:
        main = main.of(main.terms, main.own & False)
    whole = _grown(main, offer, least, False)
    if whole.misfit > 2 * MAIN * least:
        whole = whole.refitted(refits - 1)
    first = np.arange(len(whole.terms)) < len(main.terms)
    return whole.keeping(first, whole.own), whole.terms[~first]


def _grown(fit: Fit, offer: _Offer, least: float, own_centres: bool) -> Fit:
    while len(fit.terms) < 2 * len(fit.points.zero) + EXTRA_TERMS:
        gains, own = offer.gains(fit, least if own_centres else np.inf)
        worth = np.where(gains > least * offer.lengths, gains / offer.lengths**0.25, 0)
        if not worth[best := int(worth.argmax())]:
            break
        fit = fit.of(np.concatenate([fit.terms, offer.terms[[best]]]), np.vstack([fit.own, own[best]]))
    return fit


def _tidied(fit: Fit, least: float) -> Fit:
    """Without the terms and own centres that others make needless or unsound."""
    while len(fit.terms):
        squares = (fit.mean.coefficients[:, 0] ** 2, (fit.departures.coefficients**2).sum(axis=2))
        losses = fit.losses()
        own, worth = (
            fit.own & _are_shifts(*squares) & (losses[:, 1:] > least / 2),
            losses.sum(axis=1) / _lengths(fit.terms),
        )
        kept = (worth > least) | (np.arange(len(worth)) != worth.argmin())
        if kept.all() and (own == fit.own).all():
            break
        fit = fit.keeping(kept, own if kept.all() else fit.own)
    return fit


def _lengths(terms: Array) -> Array:
    """How much there is to read in each."""
    shapes = terms[:, :, SHAPE]
    each = 1 + 0.5 * (shapes > LINE) + (shapes == WAVE) + (terms[:, :, INPUT] != LEVEL)
    return (each * (shapes != ABSENT)).sum(axis=1)


def _printable(terms: Array) -> Array:
    """Lone lines, of a level or a sum, are on offer anyway."""
    lone = (terms[:, 0, SHAPE] == LINE) & (terms[:, 1, SHAPE] == ABSENT)
    return terms[~lone | ((terms[:, 0, INPUT] != SUM) & (terms[:, 0, INPUT] != LEVEL))]
