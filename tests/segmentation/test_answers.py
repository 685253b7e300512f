"""Classes that are fitted to yes and no, or to three points."""

import numpy as np
import pytest
from scipy.integrate import trapezoid
from scipy.special import softmax
from scipy.stats import norm

from panelsim.segmentation.threshold.answers import RIDGE, Answers

MEANS = np.array([[1.5, 1, 0, -1, -1.5, 0.5], [-1.5, -1, 0.5, 1.5, 1, -0.5]])


def chances(odds, middle, points):
    steps = [0 * odds, odds] if points == 2 else [0 * odds, odds + middle, 2 * odds]
    return softmax(np.stack(steps, axis=-1), axis=-1)


@pytest.mark.parametrize("points", [2, 3])
def test_the_fit_recovers_the_model_and_its_likelihood_is_the_integral(points):
    rng, people = np.random.default_rng(0), 3000
    odds = MEANS[(rng.random(people) < 0.3).astype(int)] + rng.normal(0, 0.6, (people, 1))
    counts = rng.multinomial(rng.integers(3, size=odds.shape), chances(odds, 0.8, points))
    model = Answers(counts.astype(float)).fit(2, rng)
    order = np.argsort(-model.log_shares)
    assert model.means[order] == pytest.approx(MEANS, abs=0.3)
    assert np.exp(model.log_shares[order]) == pytest.approx([0.7, 0.3], abs=0.03)
    assert (model.generosity, model.middle) == pytest.approx((0.6, 0.8 * (points == 3)), abs=0.1)

    level, likelihood = np.linspace(-5, 5, 41), 0
    for means, share in zip(model.means, np.exp(model.log_shares), strict=True):
        each = chances(means + model.generosity * level[:, None], model.middle, points)
        likelihood += share * trapezoid((each ** counts[:, None]).prod(axis=(2, 3)) * norm.pdf(level), level)
    assert model.fitness == pytest.approx(
        np.log(likelihood).sum() - RIDGE * np.sum(model.means**2) / 2, abs=1
    )
