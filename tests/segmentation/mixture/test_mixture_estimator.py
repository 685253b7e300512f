import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import check_estimator

from panelsim import IncompleteMixture, InputError
from panelsim.ratings.em import Climb
from panelsim.segmentation.mixture.by_column import ColumnStep
from panelsim.segmentation.mixture.eigen_families import EigenFamily
from panelsim.segmentation.mixture.estimator import FAMILIES
from panelsim.segmentation.mixture.exact import ExactStep
from panelsim.segmentation.mixture.factor_families import FACTOR_FAMILIES, FactorFamily
from panelsim.segmentation.mixture.search import search_mixtures
from panelsim.segmentation.mixture.starts import partition_moments
from panelsim.segmentation.mixture.steps import MixtureSteps
from panelsim.segmentation.mixture.table import IncompleteTable


def two_groups(seed=0, rows=120, gaps=0.25):
    """The table with gaps, the complete table and the groups."""
    rng = np.random.default_rng(seed)
    groups = np.arange(rows) % 2
    complete = np.outer(groups, [4, -4, 3, 0, -3]) + rng.normal(size=(rows, 1)) + rng.normal(size=(rows, 5))
    return np.where(rng.random(complete.shape) < gaps, np.nan, complete), complete, groups


def test_passes_the_estimator_checks():
    check_estimator(IncompleteMixture(2, n_init=1, tol=1e-3), on_skip=None)


def test_densities_imputations_and_scores_match_the_textbook_formulas():
    table = two_groups()[0]
    model = IncompleteMixture(2, covariance="UUU", n_init=2).fit(table)
    filled, spread = model.impute(table, return_std=True)
    densities, scores = model.score_samples(table), model.latent_scores(table)
    for index, row in enumerate(table[:20]):
        seen, parts = ~np.isnan(row), []
        for weight, mean, matrix, loadings in zip(
            model.weights_, model.means_, model.covariances_, model.loadings_, strict=True
        ):
            block, residual = matrix[np.ix_(seen, seen)], (row - mean)[seen]
            slopes = np.linalg.solve(block, matrix[seen]).T
            density = weight * multivariate_normal(mean[seen], block).pdf(row[seen])
            factors = loadings[seen].T @ np.linalg.solve(block, residual)
            parts.append(
                (density, mean + slopes @ residual, np.diag(matrix - slopes @ matrix[seen]), factors)
            )
        density, means, variances, factors = map(np.array, zip(*parts, strict=True))
        share = density / density.sum()
        assert densities[index] == pytest.approx(np.log(density.sum()))
        assert filled[index] == pytest.approx(share @ means)
        assert spread[index] ** 2 == pytest.approx(
            share @ (variances + means**2) - filled[index] ** 2, abs=1e-9
        )
        assert scores[index] == pytest.approx(share @ factors)


def test_imputation_intervals_cover_the_missing_values():
    table, complete, _ = two_groups(rows=2000)
    filled, spread = IncompleteMixture(2, n_init=2).fit(table).impute(table, return_std=True)
    assert (np.abs(filled - complete) < 1.96 * spread)[np.isnan(table)].mean() == pytest.approx(
        0.95, abs=0.02
    )


@pytest.mark.parametrize("step", [ExactStep, ColumnStep])
@given(st.sampled_from(FAMILIES), st.integers(0, 1000))
def test_the_likelihood_never_falls(step, name, seed):
    table = IncompleteTable(two_groups(seed)[0])
    family = FactorFamily(name, 1e-6, 2) if name in FACTOR_FAMILIES else EigenFamily(name, 1e-6)
    start = partition_moments(table, np.random.default_rng(seed).integers(2, size=120), 2)
    steps = MixtureSteps(step(table), family)
    assert np.diff(Climb(steps, steps.maximise(start), 1e-9).run(12).history).min() > -1e-7


@pytest.mark.parametrize("name", ["VVV", "EEE", "EVE", "CCU", "UUC"])
def test_both_e_steps_reach_the_same_optimum(name):
    table, _, groups = two_groups()
    exact, column = (
        IncompleteMixture(2, covariance=name, e_step=step, tol=1e-9).fit(table, start=groups)
        for step in ("exact", "column")
    )
    assert column.log_likelihood_ == pytest.approx(exact.log_likelihood_, abs=1e-4)
    assert column.covariances_ == pytest.approx(exact.covariances_, abs=5e-3)


@pytest.mark.parametrize("name", FAMILIES)
def test_people_who_give_one_score_cannot_collapse_a_variance(name):
    table = two_groups(rows=60)[0].round()
    table[:20] = np.where(np.isnan(table[:20]), np.nan, 9)
    model = IncompleteMixture(3, covariance=name, n_init=1, tol=1e-3).fit(table)
    assert np.linalg.eigvalsh(model.covariances_).min() > 1 / (2 * np.pi) - 1e-9


def test_a_row_with_no_values_gets_the_weights():
    table = two_groups()[0]
    table[0] = np.nan
    model = IncompleteMixture(2).fit(table)
    assert model.predict_proba(table)[0] == pytest.approx(model.weights_)
    assert model.impute(table)[0] == pytest.approx(model.weights_ @ model.means_)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning):
        assert not IncompleteMixture(2, max_iter=1).fit(two_groups()[0]).converged_


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"covariance": "full"}, "Choose from EII"),
        ({"e_step": "fast"}, "exact, column"),
        ({"n_components": 0}, "n_components"),
        ({"n_components": 500}, "too few rows"),
        ({"n_factors": 5}, "fewer than the columns"),
        ({"variance_floor": 0}, "above 0"),
    ],
)
def test_bad_settings_are_named(settings, words):
    with pytest.raises(InputError, match=words):
        IncompleteMixture(**settings).fit(two_groups()[0])


def test_an_empty_column_is_named():
    table = two_groups()[0]
    table[:, 3] = np.nan
    with pytest.raises(InputError, match="Column 3 has no values"):
        IncompleteMixture().fit(table)


@pytest.mark.parametrize("criterion", ["bic", "icl"])
def test_the_search_finds_the_true_model(criterion):
    table = two_groups(rows=300)[0]
    best, tried = search_mixtures(table, (1, 2, 3), ("CCC", "EII"), (1, 2, 9), criterion, n_init=2)
    assert (best.n_components, best.covariance, best.n_factors) == (2, "CCC", 1)
    assert len(tried) == 9
    assert tried[criterion].min() == getattr(best, criterion)(table)
    assert (tried["icl"] >= tried["bic"]).all()
