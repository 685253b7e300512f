"""The E-step of the model in `model.py`. Every inner loop runs across assessors.

Rows of `effects` are the level, then the taste factors, then the classes' means. Arrays have
products or effects on their first axes and assessors on the last.
"""

import math

import numpy as np
from numpy.typing import NDArray

from panelsim.runtime.compiled import kernel, summing_kernel

Array = NDArray[np.float64]


@kernel
def _weigh(rows: Array, first: Array, second: Array, precision: Array, out: Array) -> None:
    """Add each assessor's precision-weighted sum of first x second x rows, over products."""
    for j in range(rows.shape[0]):
        weight = first[j] * second[j] * precision[j]
        for i in range(rows.shape[1]):
            out[i] += weight * rows[j, i]


@summing_kernel
def _dot(first: Array, second: Array) -> float:
    total = 0.0
    for i in range(len(first)):
        total += first[i] * second[i]
    return total


@kernel
def _total(rows: Array, values: Array, out: Array) -> None:
    """Add each product's sum of rows x values, over assessors."""
    for j in range(rows.shape[0]):
        out[j] += _dot(rows[j], values)


@kernel
def _add_product(out: Array, sign: float, first: Array, second: Array) -> None:
    for i in range(out.shape[0]):
        out[i] += sign * first[i] * second[i]


@kernel
def integrate_factors(
    cells: Array, effects: Array, precision: Array, d: int, gram: Array, det: Array
) -> None:
    """Sweep the `d` Gaussian factors out of each assessor's cross-products.

    `cells` stacks rated (0 or 1), score and score squared. `gram` and `det` come in as zeros and
    ones. Index k of `gram` is the assessor's own scores. Afterwards gram[:d, :d] is minus the
    factors' posterior covariance, gram[:d, c] regresses column c on them, and the rest holds
    Mahalanobis products. Only the upper triangle is kept, and no products between two classes.
    """
    k, n = effects.shape[0], cells.shape[2]
    ones, inverse, scaled = np.ones(effects.shape[1]), np.empty(n), np.empty((k + 1, n))
    for a in range(k):
        for b in range(a, k if a < d else a + 1):
            _weigh(cells[0], effects[a], effects[b], precision, gram[a, b])
        _weigh(cells[1], effects[a], ones, precision, gram[a, k])
    _weigh(cells[2], ones, ones, precision, gram[k, k])
    for pivot in range(d):
        for i in range(n):
            inverse[i] = 1 / (gram[pivot, pivot, i] + 1)  # the 1 is the factor's prior precision
            det[i] *= inverse[i]
        for a in range(k + 1):
            column = gram[min(a, pivot), max(a, pivot)]
            for i in range(n):
                scaled[a, i] = column[i] * inverse[i]
        for a in range(k + 1):
            for b in range(a, k + 1):
                between_classes = d <= a < b < k
                if a != pivot and b != pivot and not between_classes:
                    _add_product(gram[a, b], -1.0, scaled[a], gram[min(b, pivot), max(b, pivot)])
        for a in range(k + 1):
            column = gram[min(a, pivot), max(a, pivot)]
            for i in range(n):
                column[i] = -inverse[i] if a == pivot else scaled[a, i]


@kernel
def classify(
    gram: Array, det: Array, people: Array, spread: Array, shares: Array, nu: float, moments: Array
) -> Array:
    """Integrate each assessor's scale use u by Laplace's method in log u, for every class.

    `people` stacks the count of rated products, the case weight, the log density if careless, and
    the Gaussian normalising constant. Fills `moments` with the weighted probability of each
    class, times 1, u and u squared. Returns the log-likelihood, the weight of careless raters,
    and the score and information for nu.
    """
    classes, n = moments.shape[1], moments.shape[2]
    k = gram.shape[0] - 1
    d = k - classes
    exponent, slope, totals = np.empty((classes, n)), np.empty((classes, n)), np.zeros(4)
    for g in range(classes):
        tight, log_spread = 1 / spread[g], math.log(spread[g])
        for i in range(n):
            a, b, m = gram[k, k, i] * tight + nu, gram[d + g, k, i] * tight, people[0, i] + nu
            u = (b + math.sqrt(b * b + 4 * a * m)) / (2 * a)
            flatness, log_u = 1 / (a * u * u + m), math.log(u)
            moments[0, g, i] = shares[g] * math.sqrt(2 * nu * flatness * det[i])
            moments[1, g, i] = u * (1 - a * u * u * flatness * flatness)
            moments[2, g, i] = (m + b * moments[1, g, i]) / a
            distance = a * u * u + gram[d + g, d + g, i] * tight + people[0, i] * log_spread
            exponent[g, i] = people[3, i] + b * u + m * log_u + (nu - distance) / 2
            bend = 1 + u * u + 2 * (1 - m * flatness) * (1 - u * u)
            slope[g, i] = log_u + (1 - u * u + 1 / nu - bend * flatness) / 2
    for i in range(n):
        top = people[2, i]
        for g in range(classes):
            top = max(top, exponent[g, i])
        careless = shares[classes] * math.exp(people[2, i] - top)
        density, score = careless, 0.0
        for g in range(classes):
            moments[0, g, i] *= math.exp(exponent[g, i] - top)
            density += moments[0, g, i]
            score += moments[0, g, i] * slope[g, i]
        weight = people[1, i] / density
        for g in range(classes):
            moments[0, g, i] *= weight
            moments[1, g, i] *= moments[0, g, i]
            moments[2, g, i] *= moments[0, g, i]
        totals[0] += people[1, i] * (top + math.log(density))
        totals[1] += weight * careless
        totals[2] += weight * score
        totals[3] += weight * score * score / density
    return totals


@kernel
def accumulate(
    cells: Array, people: Array, gram: Array, spread: Array, moments: Array, sums: Array, by_class: Array
) -> None:
    """Add each product's expected cross-products of (factors, class indicators, u x score).

    Each class counts by its precision. `by_class` gains its members, ratings and squared distances.
    """
    classes, n = moments.shape[1], moments.shape[2]
    k = gram.shape[0] - 1
    d = k - classes
    attentive, u_squared = np.zeros(n), np.zeros(n)
    for g in range(classes):
        members = ratings = squares = 0.0
        for i in range(n):
            members += moments[0, g, i]
            ratings += moments[0, g, i] * people[0, i]
            squares += moments[2, g, i] * gram[k, k, i] + moments[0, g, i] * gram[d + g, d + g, i]
            squares -= 2 * moments[1, g, i] * gram[d + g, k, i]
            attentive[i] += moments[0, g, i]
            for power in range(3):
                moments[power, g, i] /= spread[g]
            u_squared[i] += moments[2, g, i]
        by_class[0, g] += members
        by_class[1, g] += ratings
        by_class[2, g] += squares
        _total(cells[0], moments[0, g], sums[d + g, d + g])
        _total(cells[1], moments[1, g], sums[d + g, k])
    _total(cells[2], u_squared, sums[k, k])
    _total(cells[0], attentive, sums[k, 0])  # a spare place, for each product's tasters
    for a in range(d):
        row = np.zeros((k + 1, n))  # factor a times each column
        _add_product(row[k], 1.0, u_squared, gram[a, k])
        for g in range(classes):
            _add_product(row[d + g], 1.0, moments[1, g], gram[a, k])
            _add_product(row[d + g], -1.0, moments[0, g], gram[a, d + g])
            _add_product(row[k], -1.0, moments[1, g], gram[a, d + g])
        for b in range(a, d):
            _add_product(row[b], -1.0, attentive, gram[a, b])
            _add_product(row[b], 1.0, row[k], gram[b, k])
            for g in range(classes):
                _add_product(row[b], -1.0, row[d + g], gram[b, d + g])
        for b in range(a, k + 1):
            _total(cells[1 if b == k else 0], row[b], sums[a, b])
