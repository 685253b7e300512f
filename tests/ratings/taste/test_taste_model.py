"""The kernels against a plain numerical integral, and the properties of EM."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from panelsim.ratings.taste.fitting import Scores, TasteSteps, expect, posterior
from panelsim.ratings.taste.model import Model

CARELESS = (-0.5, 2.0)
NU = 12


def scores_of(matrix):
    return Scores(matrix, CARELESS, np.ones(len(matrix)))


def random_model(rng, n_segments, n_factors, products=7):
    means = rng.normal(0, 0.7, (n_segments, products))
    model = Model.build(
        0.4,
        rng.normal(0, 0.3, (n_factors, products)),
        means - means.mean(axis=1, keepdims=True),
        rng.uniform(0.3, 0.5, products),
        np.append(0.98 * rng.dirichlet(np.full(n_segments, 30)), 0.02),
        1 / NU,
    )
    model.rest[:n_segments] = np.linspace(-0.3, 0.3, n_segments) * (n_segments > 1)
    return model


def draw(rng, model, assessors, rated=0.7):
    segment = rng.choice(model.n_classes, assessors, p=model.shares)
    own = rng.standard_normal((assessors, model.n_factors + 1)) @ model.loadings
    own += rng.standard_normal(own.shape) * model.noise**0.5
    latent = model.means[segment] + own * model.spreads[segment, None] ** 0.5
    latent /= np.sqrt(rng.gamma(NU / 2, 2 / NU, (assessors, 1)))
    return np.where(rng.random(latent.shape) < rated, latent, np.nan)


def plain_densities(row, model):
    """The joint density of one assessor's scores with each segment, and with being careless."""
    noise, shares = model.noise, model.all_shares
    seen = ~np.isnan(row)
    covariance = (model.loadings.T @ model.loadings + np.diag(noise))[np.ix_(seen, seen)]
    u = np.linspace(0.02, 3, 400)
    weight = stats.gamma.pdf(u**2, NU / 2, scale=2 / NU) * 2 * u * u ** seen.sum()
    attentive = [
        np.trapezoid(
            weight * stats.multivariate_normal(mean[seen], spread * covariance).pdf(u[:, None] * row[seen]), u
        )
        for mean, spread in zip(model.means, model.spreads, strict=True)
    ]
    careless = stats.norm.pdf(row[seen], CARELESS[0], CARELESS[1] ** 0.5).prod()
    return shares * [*attentive, careless]


@given(st.integers(0, 999), st.integers(1, 4), st.integers(0, 3))
def test_likelihood_and_membership_match_a_plain_integral(seed, n_segments, n_factors):
    rng = np.random.default_rng(seed)
    model = random_model(rng, n_segments, n_factors)
    matrix = draw(rng, model, 12)
    matrix = matrix[(~np.isnan(matrix)).sum(axis=1) > 1]
    scores = scores_of(matrix)
    plain = np.array([plain_densities(row, model) for row in matrix])

    log_likelihood = expect(scores.blocks[0], model)[2][0]
    assert log_likelihood == pytest.approx(np.log(plain.sum(axis=1)).sum(), abs=0.02 * len(matrix))
    membership = (plain / plain.sum(axis=1, keepdims=True))[:, :-1]
    assert pytest.approx(membership, abs=0.01) == posterior(scores, model).membership.T


@given(st.integers(0, 999), st.integers(1, 3), st.integers(0, 2))
def test_em_steps_do_not_lower_the_fitness(seed, n_segments, n_factors):
    rng = np.random.default_rng(seed)
    scores = scores_of(draw(rng, random_model(rng, 2, 1), 200))
    start = random_model(rng, n_segments, n_factors)
    point, path = start, []
    for _ in range(15):
        fitness, point = TasteSteps(scores).step(point)
        path.append(fitness)
    assert np.diff(path).min() > -0.05  # the integral over scale use is approximate
    assert path[-1] > path[0]


def test_a_large_panel_gives_back_its_parameters():
    rng = np.random.default_rng(3)
    truth = random_model(rng, 3, 1)
    start = Model(truth.vector + rng.normal(0, 0.1, truth.vector.shape), 1, 3)
    fitted = TasteSteps(scores_of(draw(rng, truth, 30_000))).fit([start])
    assert fitted.means == pytest.approx(truth.means, abs=0.08)
    assert fitted.shares == pytest.approx(truth.shares, abs=0.02)
    assert fitted.noise == pytest.approx(truth.noise, abs=0.05)
    assert fitted.spreads == pytest.approx(truth.spreads, abs=0.06)
    assert 1 / fitted.tail == pytest.approx(NU, abs=2)
