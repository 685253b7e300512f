"""The M-step of the model in `model.py`, with its weak priors."""

import math

import numpy as np

from panelsim.ratings.taste.kernels import Array
from panelsim.runtime.compiled import kernel

RIDGE = 18.0  # the price of variance in taste, whether factors or classes carry it
SPREAD_PRIOR = 100.0  # ratings' worth of pull towards one spread for all classes
SHARE_PRIOR = 5.0  # assessors' worth of pull towards equal classes
LEAST_NOISE = 0.02
LEAST_SHARE = 0.5  # of the usual noise, in one product's. With less, classes could sit on its categories
MOST_CARELESS = 0.12
LEAST_TAIL, MOST_TAIL = 1 / 300, 1 / 3  # of 1 / nu


@kernel
def maximise(
    sums: Array,
    by_class: Array,
    totals: Array,
    rows: Array,
    rest: Array,
    size: float,
    pull: float,
    noise_prior: float,
) -> float:
    """Move `rows` and `rest`, the two parts of a model's vector, one step on. Gives the old log prior.

    `pull` scales the priors on the classes' shares and means. `noise_prior` is the ratings' worth of pull
    towards one noise variance for all products.
    """
    classes, (k, p) = by_class.shape[1], rows[:-1].shape
    d = k - classes
    priors, panel, noise = np.zeros(k), np.zeros(p), np.empty(p)
    attentive = common = typical = log_prior = 0.0
    for g in range(classes):
        attentive += math.exp(rest[classes + g])
        typical += math.exp(-rest[g]) / classes
    for a in range(1, k):
        priors[a] = RIDGE
    for g in range(classes):
        share = math.exp(rest[classes + g]) / attentive
        priors[d + g] = pull * RIDGE * share * (classes > 1)
        log_prior += (
            pull * SHARE_PRIOR * math.log(share * classes) - SPREAD_PRIOR * (rest[g] + math.log(typical)) / 2
        )
        for j in range(p):
            panel[j] += share * rows[d + g, j]
    for j in range(p):
        noise[j] = math.exp(-rows[k, j])  # as a precision, for now
        common += noise[j] / p
    for j in range(p):
        log_prior -= noise_prior * math.log(common / noise[j]) / 2
        for a in range(1, k):
            log_prior -= priors[a] * (rows[a, j] - panel[j] * (a >= d)) ** 2 / 2

    _regress(sums, noise, d, priors, panel, rows[:-1], rows[k])
    for j in range(p):
        variance = (rows[k, j] + noise_prior / common) / (sums[k, 0, j] + noise_prior)
        rows[k, j] = math.log(max(variance, LEAST_NOISE, LEAST_SHARE / common))
    middle = 0.0
    for g in range(classes):
        rest[g] = math.log((by_class[2, g] + SPREAD_PRIOR / typical) / (by_class[1, g] + SPREAD_PRIOR))
        rest[classes + g] = math.log((by_class[0, g] + pull * SHARE_PRIOR) / size)
        middle += rest[g] / classes
    for g in range(classes):
        rest[g] -= middle
    rest[-2] = math.log(min((totals[1] + 0.5) / size, MOST_CARELESS))
    # EM is very slow for nu, so it takes a damped scoring step instead.
    tail = min(max(rest[-1], LEAST_TAIL), MOST_TAIL)
    tail -= min(max(0.6 * tail**2 * totals[2] / (totals[3] + 1e-12), -0.03), 0.03)
    rest[-1] = min(max(tail, LEAST_TAIL), MOST_TAIL)
    return log_prior


@kernel
def _regress(
    sums: Array, precision: Array, d: int, priors: Array, panel: Array, effects: Array, residual: Array
) -> None:
    """Improve `effects` one row at a time, and leave each product's residual sum of squares.

    Each row has a prior precision, which pulls loadings towards 0 and classes towards `panel`.
    The level loads equally on all products, and all classes share one mean over products, so
    that generosity can never make a class.
    """
    k, p = effects.shape
    pull, firmness = np.empty((k, p)), np.empty((k, p))
    for _ in range(2):
        weighted_means = weights = 0.0
        for a in range(k):
            prior = priors[a]
            all_pull = all_firmness = free_sum = slack = 0.0
            for j in range(p):
                target = sums[a, k, j]
                for b in range(k):
                    if b != a:
                        target -= sums[min(a, b), max(a, b), j] * effects[b, j]
                pull[a, j] = target * precision[j] + (prior * panel[j] if a >= d else 0.0)
                firmness[a, j] = sums[a, a, j] * precision[j] + prior + 1e-6
                effects[a, j] = pull[a, j] / firmness[a, j]
                all_pull, all_firmness = all_pull + pull[a, j], all_firmness + firmness[a, j]
                free_sum, slack = free_sum + effects[a, j], slack + 1 / firmness[a, j]
            if a == 0:
                for j in range(p):
                    effects[0, j] = all_pull / all_firmness
            elif a >= d:
                weighted_means, weights = weighted_means + free_sum / slack, weights + 1 / slack
                pull[a, 0], pull[a, 1] = free_sum, slack
        for g in range(d, k):
            for j in range(p):
                effects[g, j] += (weighted_means / weights - pull[g, 0]) / (pull[g, 1] * firmness[g, j])
    for j in range(p):
        residual[j] = sums[k, k, j]
        for a in range(k):
            residual[j] += effects[a, j] * (effects[a, j] * sums[a, a, j] - 2 * sums[a, k, j])
            for b in range(a + 1, k):
                residual[j] += 2 * effects[a, j] * effects[b, j] * sums[a, b, j]
