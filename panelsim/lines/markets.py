"""What the ratings leave possible about the whole market, as many simulated markets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from panelsim.comparison.compare import Comparison
from panelsim.ratings.effects import adjusted_matrix
from panelsim.ratings.taste.counts import tells_noise_from_taste
from panelsim.ratings.taste.fitting import TasteSteps
from panelsim.segmentation.population import Population

Array = NDArray[np.float64]
Line = tuple[int, ...]

REFITS = 100
ROUGH_REFITS = 20  # enough to choose a line, but not for its interval
DRAWS = 1000  # of the products' means, each paired with one of the refits
PEOPLE = 300  # in each market
BLENDED = 6  # people from each draw, in the one market on which lines are searched for
MISFIT = 0.06  # the model misjudges the spread of taste by about this share, however large the panel
UNSURE_MISFIT = 0.09  # where the fit has too many factors for its products to tell noise from taste
CLASS_PRIOR = 0.25  # at full strength it would understate how far apart segments are


@dataclass(frozen=True)
class Markets:
    """In draw d, a person's true liking is `means[d]` plus their column of `tastes[d % len(tastes)]`."""

    means: Array  # draws by products
    tastes: Array  # refits by products by people, averaging 0 over people

    @classmethod
    def given(cls, population: Population, comparison: Comparison, refits: int = REFITS) -> Markets:
        """Products are in the order of the population's ratings. `refits` must divide the number of draws."""
        tastes = population.tastes
        rng = np.random.default_rng([tastes.seed, 6])
        completed = adjusted_matrix(tastes.ratings)
        if (untasted := np.isnan(completed)).any():
            completed = np.where(untasted, tastes.predict(), completed)
        weights = rng.exponential(size=(refits, len(tastes.sampled)))
        reweighted = weights @ completed[tastes.sampled] / weights.sum(axis=1, keepdims=True)
        order = comparison.ratings.products.get_indexer(tastes.ratings.products)
        errors = comparison.errors.variance[np.ix_(order, order)] * (1 - np.eye(len(order)))
        return cls(_means(completed.mean(axis=0), errors, reweighted, rng), _tastes(population, weights, rng))

    def liking(self, line: Line) -> Array:
        """Products by draws by people."""
        means = self.means[:, line].T.reshape(len(line), -1, len(self.tastes), 1)
        return (means + self.tastes[:, line].transpose(1, 0, 2)[:, None]).reshape(len(line), DRAWS, PEOPLE)

    def values(self, line: Line) -> Array:
        """In each draw, the mean over people of their liking of the best product in the line."""
        return self.liking(line).max(axis=0).mean(axis=1)

    def blended(self) -> Array:
        """Products by people from every draw, so that a line's value there is its expected value."""
        draw = np.arange(DRAWS).repeat(BLENDED)
        person = (np.arange(len(draw)) * 163 + draw // len(self.tastes)) % PEOPLE  # visits everyone evenly
        own = self.tastes[draw % len(self.tastes), :, person]
        return np.ascontiguousarray((self.means[draw] + own - own.mean(axis=0)).T, np.float32)


def _means(estimates: Array, differences: Array, reweighted: Array, rng: np.random.Generator) -> Array:
    """Draws of the true means, given the error variance of each of their `differences`.

    A mean that stands out is partly luck, so all are drawn together by as much as errors explain their
    spread. The true variance has a flat prior. It is either even, or greatest where people disagree most.
    """
    contrasts = np.linalg.qr(np.eye(len(estimates))[:, 1:] - 1 / len(estimates))[0]
    noise, turn = np.linalg.eigh(contrasts.T @ differences @ contrasts / -2)
    noise, axes = noise.clip(1e-12), contrasts @ turn
    seen, sizes = estimates @ axes, np.linspace(0, 4, 201)[1:, None]
    spreads = np.vstack([sizes**2 * each * np.mean((seen**2 + noise) / each) for each in (noise**0, noise)])
    fit = -(np.log(spreads + noise) + seen**2 / (spreads + noise)).sum(axis=1) / 2
    chances = np.exp(fit - fit.max()) * np.tile(sizes[:, 0], 2)
    spread = rng.choice(spreads, DRAWS, p=chances / chances.sum())

    # A panel with more of one taste has other means too, so each draw errs as its refit's assessors did.
    # The error that they leave unexplained, and a fifth at least, is drawn afresh.
    paired = (reweighted - reweighted.mean(axis=0)) @ axes
    paired *= np.sqrt(np.minimum(0.8 * noise / (paired.var(axis=0) + 1e-18), 1))
    fresh = np.sqrt(noise - paired.var(axis=0)) * rng.standard_normal((DRAWS // 2, len(noise)))
    errors, kept = np.resize(paired, spread.shape) + np.vstack([fresh, -fresh]), spread / (spread + noise)
    return estimates.mean() + (kept * seen + np.sqrt(kept) * errors) @ axes.T


def _tastes(population: Population, weights: Array, rng: np.random.Generator) -> Array:
    """The plausible models, fitted again with each row of `weights`, each as often as it is plausible."""
    tastes = population.within
    chances, models = zip(*tastes.plausible(), strict=True)
    shares = np.split(weights, np.round(len(weights) * np.cumsum(chances)[:-1]).astype(int))
    markets = []
    for model, share in zip(models, shares, strict=True):
        scores, model = tastes.redrawn(model, tastes.drawn, rng, 3)
        for number, own in enumerate(share):
            if number % 4 == 3:  # where a rating lies within its category is in doubt too
                scores, model = tastes.redrawn(model, scores, rng, 1)
            steps = TasteSteps(scores.reweighted(own), CLASS_PRIOR)
            market = tastes.market(steps.fit([model], 4), PEOPLE, rng) + population.between(PEOPLE, rng, own)
            markets.append((market - market.mean(axis=0)).T)
    sd = MISFIT if tells_noise_from_taste(tastes.search.widest_single) else UNSURE_MISFIT
    misfit = sd * ndtri((rng.permutation(len(markets)) + 0.5) / len(markets))
    return np.array(markets) * (1 + misfit[:, None, None])
