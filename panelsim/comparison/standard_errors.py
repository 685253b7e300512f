"""Standard errors from how assessors disagree, since assessors are what a study samples.

Nothing assumes that products vary equally, or that one person's ratings are independent. In a complete
design each pair gets the paired t test, and the overall F is product over assessor × product.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from panelsim.ratings.effects import Fit
from panelsim.ratings.terms import BLOCK_CELLS, Array, Terms
from panelsim.runtime.progress import progress

FEWEST_DF = 4.5  # an estimate that rests on fewer uses the error pooled over all products
MOST_INSPECTED = 1_000
# When the ratings so far decide how many more a product gets, one that starts badly by chance stays that way.
# However a second stage's size is chosen, a one-sided test at z errs at most Φ(−z) + exp(−z²/2) / 4 of the
# time (Proschan and Hunsberger, 1995). That is 2.5% at z = 2.35, which is this many times the usual 1.96.
WIDER_FOR_WAVES = 1.2


@dataclass(frozen=True)
class Errors:
    """Products by products: the diagonal is for each mean, and the rest for each difference."""

    variance: Array
    df: Array
    f_statistic: float
    f_df: tuple[float, float]

    def for_waves(self) -> Errors:
        more = WIDER_FOR_WAVES**2
        return Errors(self.variance * more, self.df, self.f_statistic / more, self.f_df)


def find_errors(terms: Terms, fit: Fit, least_variance: float) -> Errors:
    """`least_variance` is the least that one rating can have, however well a few people agree."""
    products, assessors = terms.n_products, len(terms.sizes)
    if fit.residual_df < 1 or assessors < 2:
        unknown = np.full((products, products), np.nan)
        return Errors(unknown, unknown, np.nan, (np.nan, np.nan))
    whiten = _whitener(fit.unit_covariance)
    scatter, fourth_powers = _scatter(terms, fit, whiten)
    absorbed, squares = _small_sample_terms(terms, fit)
    unit = _of_pairs(fit.unit_covariance)
    kept = 1 - _of_pairs(absorbed) / unit
    df = np.minimum(unit**2 / np.maximum(squares, unit**2 / assessors) * kept, fit.residual_df)

    white = whiten @ scatter @ whiten.T
    pooled = max(np.trace(white) / (products - 1 - np.sum(whiten @ absorbed * whiten)), least_variance)
    sphericity = _sphericity(white, fourth_powers)
    pooled_df = max(fit.residual_df * sphericity, 1)
    level_variance = np.eye(products) * fit.levels.var(ddof=1) / assessors
    own = df >= FEWEST_DF
    variance = np.where(own, _of_pairs(scatter) / np.where(own, kept, 1), pooled * unit + level_variance)
    df = np.where(own, df, np.where(level_variance > 0, min(pooled_df, assessors - 1), pooled_df))

    numerator_df = (products - 1) * sphericity
    typical_df = 1 / np.mean(1 / df[~np.eye(products, dtype=bool)])
    return Errors(
        np.maximum(variance, least_variance * unit),
        df,
        float(np.mean((whiten @ fit.means) ** 2) / pooled),
        (numerator_df, float(min(pooled_df, numerator_df * typical_df))),
    )


def _of_pairs(covariance: Array) -> Array:
    """The variance of each difference, with each mean's own variance on the diagonal."""
    own = np.diagonal(covariance, axis1=-2, axis2=-1)
    pairs = own[..., :, None] + own[..., None, :] - 2 * covariance
    np.einsum("...ii->...i", pairs)[...] = own
    return pairs


def _whitener(covariance: Array) -> Array:
    """Contrasts among the means that would be independent, with variance 1, under that covariance."""
    contrasts = np.diff(np.eye(len(covariance)), axis=0)
    return np.linalg.solve(np.linalg.cholesky(contrasts @ covariance @ contrasts.T), contrasts)


def _scatter(terms: Terms, fit: Fit, whiten: Array) -> tuple[Array, float]:
    """The cross-products of each assessor's pull on the means, and the sum of its fourth powers."""
    scatter, fourth_powers = np.zeros_like(fit.unit_covariance), 0.0
    for people, totals in terms.totals(fit.residuals):
        pull = totals @ fit.to_means.T + fit.levels[people, None] / len(fit.levels)
        scatter += pull.T @ pull
        white = pull @ whiten.T
        fourth_powers += np.sum(np.einsum("ij,ij->i", white, white) ** 2)
    return scatter, fourth_powers


def _sphericity(white: Array, fourth_powers: float) -> float:
    """Box's epsilon. Each assessor's product with themselves is left out, as it biases both sums."""
    spread = np.sum(white**2) - fourth_powers
    if spread <= 1e-9 * fourth_powers:
        return 1.0
    return float(np.clip((np.trace(white) ** 2 - fourth_powers) / spread / len(white), 1 / len(white), 1))


def _small_sample_terms(terms: Terms, fit: Fit) -> tuple[Array, Array]:
    """The covariance that fitting hides from the residuals, and the sum of squares of the assessors'
    shares in each variance, which gives Satterthwaite's degrees of freedom."""
    absorbed, squares = np.zeros((2, *fit.unit_covariance.shape))
    batches = list(_batches(terms, fit))
    with progress("Comparing products", len(batches)) as advance:
        for people, weight in batches:
            rows = terms.rows_of(people)
            pull = rows @ fit.to_means.T
            fitted = rows @ fit.inverse @ rows.transpose(0, 2, 1) @ pull
            absorbed += weight * pull.reshape(-1, terms.n_products).T @ fitted.reshape(-1, terms.n_products)
            shares = _of_pairs(pull.transpose(0, 2, 1) @ pull)
            squares += weight * np.einsum("ijk,ijk->jk", shares, shares)
            advance()
    return absorbed, squares


def _batches(terms: Terms, fit: Fit) -> Iterator[tuple[NDArray[np.intp], float]]:
    """Assessors with equally many ratings, and how many each stands for.

    In a large panel these terms matter only for the few with most leverage, so the rest are sampled.
    """
    groups = [(np.arange(len(terms.sizes)), 1.0)]
    if len(terms.sizes) > 2 * MOST_INSPECTED:
        order = np.argsort(-_leverage(terms, fit))
        rest = order[MOST_INSPECTED:]
        sample = rest[np.linspace(0, len(rest) - 1, MOST_INSPECTED).astype(int)]
        groups = [(order[:MOST_INSPECTED], 1.0), (sample, len(rest) / len(sample))]
    for people, weight in groups:
        for size in np.unique(terms.sizes[people]):
            alike = people[terms.sizes[people] == size]
            step = max(1, BLOCK_CELLS // max(size, terms.width) ** 2)
            yield from ((alike[first : first + step], weight) for first in range(0, len(alike), step))


def _leverage(terms: Terms, fit: Fit) -> Array:
    """On the products' effects, leaving the serving effects aside."""
    inverse = fit.inverse[: terms.n_products, : terms.n_products]
    leverage = np.empty(len(terms.sizes))
    for people, totals in terms.totals():
        counts = totals[:, : terms.n_products]
        shared = np.einsum("ij,ij->i", counts @ inverse, counts) / terms.sizes[people]
        leverage[people] = counts @ inverse.diagonal() - shared * terms.within
    return leverage
