"""The one estimator of serving effects: least squares by product, assessor, serving position and sitting."""

from dataclasses import dataclass

import numpy as np

from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.terms import SITTING, Array, Terms

# A serving effect that overlaps products, or people, more than this is left in, and the answer says so.
MOST_OVERLAP = 0.9


@dataclass(frozen=True)
class Confounding:
    with_products: tuple[str, ...] = ()  # the factors that cannot be told from them
    with_people: bool = False  # of sittings


@dataclass(frozen=True)
class Fit:
    means: Array
    residuals: Array
    levels: Array  # each assessor's generosity, centred
    inverse: Array  # a generalised inverse of the columns' cross-products
    to_means: Array  # products by columns: how a column's total moves each mean
    unit_covariance: Array  # of the means about their level, if ratings had independent errors of variance 1
    residual_df: int  # replicates add none
    effects: Array  # of each column
    confounding: Confounding


def serving_effects(ratings: CodedRatings) -> tuple[Array, Confounding]:
    """The part of each rating that is due to when it was served, which averages 0."""
    terms = Terms(ratings)
    fit, serving = fit_means(terms), np.zeros(len(ratings.rating))
    for name, column in zip(terms.factors, terms.columns[1:], strict=True):
        effect = fit.effects[column]
        if name == SITTING and fit.confounding.with_people:
            effect -= terms.assessor_means(effect)[terms.assessor]
        serving[terms.order] += effect - effect.mean()
    return serving, fit.confounding


def adjusted_matrix(ratings: CodedRatings) -> Array:
    """Assessors by products: ratings as at an average serving position, NaN where not rated."""
    with np.errstate(invalid="ignore"):
        return ratings.cell_totals(ratings.rating - serving_effects(ratings)[0]) / ratings.cell_totals()


def fit_means(terms: Terms) -> Fit:
    products, gram = terms.n_products, terms.gram()
    # Effects within assessors are free up to a constant, which this term pins down.
    pinned = gram[:products, :products] + terms.within * gram[0, 0] / products
    inverse = np.zeros_like(gram)
    inverse[:products, :products] = np.linalg.inv(pinned)
    serving, confounded = _serving_directions(terms, gram, inverse)
    inverse += serving @ serving.T

    generosity = terms.assessor_means(terms.rating) * terms.within
    effects = inverse @ terms.column_totals(terms.rating - generosity[terms.assessor])
    residuals = terms.rating - sum(effects[column] for column in terms.columns)
    levels = terms.assessor_means(residuals) * terms.within
    residuals -= levels[terms.assessor]

    # Each mean is for the average assessor, and for positions and sittings as often as they were served.
    shares = terms.column_totals((1 / terms.sizes)[terms.assessor]) / len(terms.sizes)
    contrasts = np.eye(products, terms.width)
    contrasts[:, :products] -= shares[:products] * terms.within
    to_means = contrasts @ inverse
    spent = products + serving.shape[1] + (len(terms.sizes) - 1) * terms.within
    return Fit(
        generosity.mean() + contrasts @ effects,
        residuals,
        levels - levels.mean(),
        inverse,
        to_means,
        to_means @ contrasts.T,
        terms.n_cells - spent,
        effects,
        Confounding(confounded, SITTING in terms.factors and _between_people(terms, gram, SITTING)),
    )


def _between_people(terms: Terms, gram: Array, factor: str) -> bool:
    """Whether some contrast among the factor's levels hardly varies within anyone."""
    columns = terms.factors[factor]
    spread = np.sqrt(terms.column_totals()[columns])
    within = np.linalg.eigvalsh(gram[columns, columns] / np.outer(spread, spread))
    return bool(within[1] < 1 - MOST_OVERLAP)  # the first belongs to the constant


def _serving_directions(terms: Terms, gram: Array, inverse: Array) -> tuple[Array, tuple[str, ...]]:
    """The serving effects that products do not explain, as orthonormal combinations of all columns."""
    products = terms.n_products
    sizes, axes = np.linalg.eigh(gram[products:, products:])
    varying = sizes > 1e-9 * len(terms.rating)
    directions = np.zeros((terms.width, varying.sum()))
    directions[products:] = axes[:, varying] / np.sqrt(sizes[varying])
    explained = inverse @ gram @ directions
    overlap, turn = np.linalg.eigh(directions.T @ gram @ explained)
    separate = overlap < MOST_OVERLAP
    lost = gram @ directions @ turn[:, ~separate]
    confounded = tuple(
        name for name, columns in terms.factors.items() if _spans(gram[columns, columns], lost[columns])
    )
    return (directions - explained) @ turn[:, separate] / np.sqrt(1 - overlap[separate]), confounded


def _spans(gram: Array, covariances: Array) -> bool:
    """Whether a factor's columns account for a good part of the directions that were lost."""
    if covariances.size == 0 or np.abs(gram).max() < 1e-6:
        return False
    return bool(np.trace(covariances.T @ np.linalg.pinv(gram, 1e-9, hermitian=True) @ covariances) > 0.25)
