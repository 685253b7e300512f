"""The compiled likelihood against dense matrices, and how candidates are bred and weighed."""

import numpy as np
import pytest
from scipy.linalg import helmert
from scipy.special import multigammaln
from scipy.stats import multivariate_normal

from panelsim.modelling.engine import Tastings
from panelsim.modelling.pooled import evidence, smooth, terms
from panelsim.modelling.pooled.average import Moments
from panelsim.modelling.pooled.evolution import Candidate, evolve, founders, weights_of
from panelsim.modelling.pooled.lineage import live
from panelsim.modelling.pooled.mutation import found, mutate
from panelsim.modelling.pooled.observed import Ratings, observe
from panelsim.modelling.pooled.ways import Ways
from panelsim.modelling.region import region_of
from panelsim.ratings.table import Scale

PEOPLE, RECIPES = 30, 11


@pytest.fixture(scope="module")
def seen():
    rng = np.random.default_rng(0)
    levels, (who, what) = rng.random((RECIPES, 3)), np.indices((PEOPLE, RECIPES)).reshape(2, -1)
    rating = 4 + rng.normal(2, 1, PEOPLE)[who] * levels[what, 0] + rng.normal(0, 1, len(who))
    tastings = Tastings(who, what, rating, np.ones(len(who)), levels, tuple("abc"), Scale(1, 9, True))
    ratings = Ratings(tastings)
    return observe(ratings, ratings.cells(np.arange(PEOPLE)), region_of(tastings))


def random_candidate(seed):
    rng, slots = np.random.default_rng(seed), np.zeros((4, terms.MOST_FACTORS, terms.GENES))
    for slot in rng.permutation(4)[: seed % 4]:
        found(slots[slot], 3, True, rng)
    return Candidate(0.7 * rng.standard_normal(smooth.RELEVANCE + 3), slots, np.arange(3))


def compiled(candidate, seen):
    return live(*candidate[:3], candidate.terms[:0], seen, 0, 1.0, True, np.random.default_rng(0))


def plain(candidate, seen):
    """Normal means, normal noise and inverse-Wishart departures, less a constant."""
    size = [smooth.setting(candidate.genes, which) for which in range(smooth.RELEVANCE)]
    shares, x = np.exp(size[smooth.UNEVENNESS] * candidate.genes[smooth.RELEVANCE :]), seen.levels.T
    shares /= shares.sum()
    parts = [
        3 * (x * shares) @ x.T,
        np.einsum("k,kci,kcj->ij", shares, seen.curves, seen.curves),
        np.exp(-((x[:, None] - x) ** 2 @ shares) / (2 * size[smooth.LENGTH] ** 2)),
    ]
    shared, own = (
        sum(size[first + k] ** 2 * parts[k] for k in range(3)) for first in (smooth.MEAN, smooth.OWN)
    )
    columns = terms.columns_of(candidate.present, seen.levels, seen.zero, True)[:-2]
    centre, variance = np.reshape([evidence.prior_of(term) for term in candidate.present], (-1, 2)).T
    noise, values, contrasts = size[smooth.NOISE] ** 2 + evidence.LEAST_NOISE, columns[:, 0], helmert(RECIPES)
    shared += np.diag(noise / seen.weight + size[smooth.REMAINDER] ** 2) + (values.T * variance) @ values
    shared, left = contrasts @ shared @ contrasts.T, contrasts @ (seen.mean - centre @ values)
    total = multivariate_normal(cov=shared).logpdf(left)
    total -= seen.freedom * (np.log(noise) + seen.noise / noise) / 2

    slopes = centre + variance * (values @ contrasts.T @ np.linalg.solve(shared, left))
    own += size[smooth.SCALE_USE] ** 2 * np.outer(seen.mean, seen.mean)
    own += np.diag(size[smooth.OWN_NOISE] ** 2 * seen.variance)
    for term, rows, slope in zip(candidate.present, columns, slopes, strict=True):
        own += evidence.own_size_of(term) ** 2 * rows.T @ rows + slope**2 * rows[1:].T @ rows[1:]
    scale, scatter = (contrasts @ each @ contrasts.T for each in (size[smooth.TRUST] * own, seen.scatter))
    before = size[smooth.TRUST] + RECIPES
    for sign, freedom, matrix in ((-1, before, scale), (1, before + seen.people, scale + scatter)):
        total += sign * (multigammaln(freedom / 2, RECIPES - 1) - freedom * np.linalg.slogdet(matrix)[1] / 2)
    return total


def test_the_compiled_evidence_equals_the_textbook_densities(seen):
    candidates = [random_candidate(seed) for seed in range(12)]
    fast, slow = np.array([(compiled(each, seen), plain(each, seen)) for each in candidates]).T
    assert np.ptp(slow) > 50 and fast - fast[0] == pytest.approx(slow - slow[0], abs=0.01)


def test_evidence_kept_up_through_changes_equals_evidence_worked_out_afresh(seen):
    *_, last = evolve(founders(seen, 5, False), seen, 2, 300, True, np.random.default_rng(0))
    assert [each.evidence for each in last] == pytest.approx([compiled(each, seen) for each in last])


def test_a_child_keeps_most_of_its_parents_genes():
    rng, kept = np.random.default_rng(0), []
    for _ in range(200):
        parent = np.zeros((terms.MOST_FACTORS, terms.GENES))
        found(parent, 5, True, rng)
        child = parent.copy()
        mutate(child, 5, True, terms.GENES, rng)
        kept.append((child[0] == parent[0]).mean())
    assert 0.8 < np.mean(kept) < 0.97


def test_the_net_outweighs_the_formulas_until_they_lead_by_more_than_chance(seen):
    *formulas, net = founders(seen, 5, False)
    near, far = (weights_of([*formulas, net._replace(evidence=-lead)]) for lead in (3, 50))
    assert near[-1] > 0.5 and far[-1] < 0.01 and [near.sum(), far.sum()] == pytest.approx([1, 1])


def test_a_pattern_of_taste_that_nobody_expected_becomes_the_first_way(seen):
    pattern = np.random.default_rng(0).standard_normal(RECIPES)
    pattern -= pattern.mean()
    scatter = 500 * (np.outer(pattern, pattern) + np.eye(RECIPES))
    shown = seen._replace(scatter=scatter, people=500.0, variance=np.ones(RECIPES))
    expected = Moments(np.zeros(RECIPES), np.zeros(RECIPES), np.eye(RECIPES) / 10, np.full(RECIPES, 0.1))
    ways = Ways(expected, shown).at(expected)[0]
    assert abs(np.corrcoef(ways[:, 1], pattern)[0, 1]) > 0.99
    assert np.linalg.norm(ways[:, 1]) == pytest.approx(np.linalg.norm(pattern), rel=0.1)
