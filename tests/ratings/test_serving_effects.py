import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols

import panelsim
from panelsim.ratings.coded import code_ratings
from panelsim.ratings.effects import Confounding, serving_effects


def study(first_bonus=0.0, assessors=120):
    rng = np.random.default_rng(0)
    order = np.argsort(rng.random((assessors, 6)), axis=1)[:, :4]
    table = pd.DataFrame({"assessor": np.arange(assessors).repeat(4), "product": order.ravel()})
    table["position"] = np.tile([1, 2, 3, 4], assessors)
    felt = 5 + rng.normal(size=len(table)) + first_bonus * (table["position"] == 1)
    return table.assign(rating=felt.round().clip(1, 9)).sample(frac=1, random_state=0)


def test_effects_match_ordinary_least_squares():
    table = study(1.0)
    fitted = ols("rating ~ C(assessor) + C(product) + C(position)", table).fit()
    expected = fitted.fittedvalues - fitted.predict(table.assign(position=1))
    effects, confounding = serving_effects(code_ratings(table))
    assert effects == pytest.approx(expected - expected.mean())
    assert confounding == Confounding()


def test_a_product_that_is_mostly_served_first_gets_no_credit_for_it():
    table = study(2.0, 400)
    table = table[(table["product"] != 0) | (table["position"] == 1) | (table["assessor"] % 6 == 0)]
    assert table.groupby("product")["rating"].mean().pipe(np.ptp) > 0.8
    assert np.ptp(panelsim.segment(table).profiles["liking"]) < 0.35


@pytest.mark.parametrize("came_twice", [0, 1])
def test_people_who_came_on_different_days_keep_their_levels(came_twice):
    table = study()
    early = table["assessor"] < 60
    returned = (table["assessor"] < came_twice) & (table["position"] > 2)
    table = table.assign(session=2 - (early & ~returned), rating=table["rating"] + 2 * early - 1)
    found = panelsim.segment(table)
    guessed = found.imputed[~found.imputed["observed"]]
    assert guessed.groupby(guessed["assessor"] < 60)["rating"].mean().diff().iloc[1] > 1.4
    for result in (found, panelsim.compare(table)):
        assert "cannot be told from a difference between people" in str(result)


def test_a_fixed_order_is_owned_up_to():
    table = study().assign(product=lambda each: each["position"])
    for analysis in (panelsim.segment, panelsim.compare):
        assert "always served in the same position" in str(analysis(table))
