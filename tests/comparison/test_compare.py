import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import ols

import panelsim


def ratings(seed=0, assessors=60, products=6, **design):
    scenario = panelsim.Scenario(
        products={"count": products}, panel={"assessors": assessors}, design={"kind": "random", **design}
    )
    return panelsim.simulate(scenario, seed).responses


def test_incomplete_blocks_match_statsmodels():
    table = ratings(assessors=300, per_assessor=3)
    clustered = {
        "cov_type": "cluster",
        "cov_kwds": {"groups": table["assessor"].cat.codes, "use_correction": False},
    }
    fitted = ols("rating ~ C(assessor) + C(product) + C(position)", table).fit(**clustered)
    found = panelsim.compare(table)
    for product in ("P2", "P5"):
        difference, term = found.difference(product, "P1"), f"C(product)[T.{product}]"
        assert difference.estimate == pytest.approx(fitted.params[term])
        assert difference.standard_error == pytest.approx(fitted.bse[term], rel=0.04)
    everyone = [fitted.predict(table.assign(product=name)).mean() for name in found.means["product"]]
    assert found.means["mean"].tolist() == pytest.approx(everyone)


def test_two_products_give_the_paired_t_test():
    table = ratings(products=2).drop(columns="position")
    wide = table.pivot(index="assessor", columns="product", values="rating")
    assert panelsim.compare(table).p_value == pytest.approx(stats.ttest_rel(wide["P1"], wide["P2"]).pvalue)


def test_replicates_do_not_count_as_extra_people():
    once = ratings().drop(columns="position")
    twice = pd.concat([once, once.assign(session=2)])
    errors = [panelsim.compare(each).difference("P1", "P2").standard_error for each in (once, twice)]
    assert errors[0] == pytest.approx(errors[1])


def test_equal_products_with_replicates_raise_few_false_alarms():
    rng, index = np.random.default_rng(0), pd.MultiIndex.from_product([range(40), list("ABCDE"), (1, 2, 3)])
    keys, overall, letters = index.to_frame(False, ["assessor", "product", "session"]), [], []
    for _ in range(600):
        found = panelsim.compare(keys.assign(rating=rng.normal(5, 1, 200).repeat(3) + rng.normal(size=600)))
        overall.append(found.p_value < 0.05)
        letters.append(found.differ.any())
    assert 0.025 < np.mean(overall) < 0.075 and 0.025 < np.mean(letters) < 0.075


@pytest.mark.parametrize("seed", range(4))
def test_products_share_a_letter_exactly_when_they_do_not_differ(seed):
    found = panelsim.compare(ratings(seed, 150, 12))
    letters = found.means.set_index("product")["letters"].map(set)
    for pair in found.pairs.itertuples():
        assert pair.differ == letters[pair.product].isdisjoint(letters[pair.other])


def test_top_two_box():
    table = ratings()
    shares = panelsim.compare(table).means.set_index("product")["top_two_box"]
    assert (
        shares.to_dict() == (table["rating"] >= 8).groupby(table["product"], observed=True).mean().to_dict()
    )
