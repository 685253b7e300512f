import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

import panelsim
from panelsim.comparison import multiplicity


def ratings(means, assessors=80, seed=0):
    noise = np.random.default_rng(seed).normal(size=(assessors, len(means)))
    wide = pd.DataFrame(noise - noise.mean(axis=0) + list(means.values()), columns=list(means))
    return (
        wide.rename_axis("assessor").reset_index().melt("assessor", var_name="product", value_name="rating")
    )


MEANS = {"current": 5, "better": 5.2, "near": 4.88, "unsure": 4.6, "poor": 4}


def test_each_product_gets_the_one_sided_paired_t_test_and_holms_adjustment():
    table = ratings(MEANS)
    found = panelsim.compare(table, control="current", margin=0.4).control.set_index("product")
    wide = table.pivot(index="assessor", columns="product", values="rating")
    for name, row in found.iterrows():
        test = stats.ttest_1samp(wide[name] - wide["current"], -0.4, alternative="greater")
        assert (row["p_value"], row["low"]) == pytest.approx((test.pvalue, test.confidence_interval().low))
        assert row["high"] - row["difference"] == pytest.approx(row["difference"] - row["low"])
    assert found["adjusted_p_value"].tolist() == pytest.approx(
        multipletests(found["p_value"], method="holm")[1]
    )
    assert found["not_worse"].to_dict() == {"better": True, "near": True, "unsure": False, "poor": False}
    assert found["not_worse_adjusted"].tolist() == [True, False, False, False]


def test_the_command_says_which_pass_which_fail_and_which_are_unsettled(command, tmp_path):
    ratings(MEANS).to_csv(tmp_path / "r.csv", index=False)
    out = tmp_path / "out"
    said = " ".join(
        command(
            "compare", tmp_path / "r.csv", "--control", "current", "--margin", 0.4, "--out", out
        ).out.split()
    )
    assert "'near' are no more than 0.4 points worse than 'current'" in said and "only for 'better'" in said
    assert "'poor' (a difference of -1.00" in said and ") is worse than 'current' by more" in said
    assert ") is not shown to be within" in said
    assert list(pd.read_csv(out / "control.csv"))[:5] == ["product", "difference", "low", "high", "not_worse"]
    assert json.loads((out / "summary.json").read_text())["not_worse"] == ["better", "near"]


@pytest.mark.parametrize(
    ("control", "margin"),
    [("curent", 0.4), (None, 0.4), *(("current", each) for each in (None, -1, np.nan, 99, "1"))],
)
def test_an_unclear_question_is_refused(control, margin):
    with pytest.raises(panelsim.InputError, match="control"):
        panelsim.compare(ratings(MEANS), control=control, margin=margin)


def test_a_numbered_control_and_too_few_assessors():
    found = panelsim.compare(ratings({1: 5, 2: 6}, assessors=1), control="1", margin=0.4)
    assert not found.control["not_worse"].any() and "not shown" in found.answer()[0]


@pytest.mark.parametrize("products", [2, 5, 100])
def test_the_range_is_scipys(products):
    p_values = np.geomspace(1e-7, 0.9, 12)
    exact = stats.studentized_range.sf(stats.norm.isf(p_values / 2) * np.sqrt(2), products, np.inf)
    assert multiplicity.adjusted(p_values, products) == pytest.approx(exact, rel=2e-5)
