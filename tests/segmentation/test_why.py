import re

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.preprocessing import scale

import panelsim
from analysis.who_and_why import rated
from panelsim.segmentation.maps.external import ExternalMap
from panelsim.segmentation.report import findings
from panelsim.segmentation.why.sentences import on_external_map


def study(products, each=None):
    """Everyone likes sweetness, which comes with less acid. People differ over crunch. Colour is idle."""
    rng = np.random.default_rng(0)
    sweet, crunch, colour, wobble = np.linalg.qr(scale(rng.random((products, 4))))[0].T * products**0.5
    profile = {"sweet": sweet, "acid": 0.3 * wobble - sweet, "crunch": crunch, "colour": colour}
    liking = 5 + 0.7 * sweet + np.outer(rng.standard_normal(200), 0.9 * crunch)
    return rated(liking, rng, each=each), pd.DataFrame({"product": range(products), **profile})


@pytest.fixture(scope="module")
def found():
    ratings, profile = study(12)
    return panelsim.segment(ratings, profile=profile[::-1], resamples=20)


def test_drivers_have_their_direction_and_size(found):
    table, profile = found.attributes.set_index("attribute"), study(12)[1]
    directions = {"sweet": "more", "acid": "less", "crunch": "not shown", "colour": "not shown"}
    assert table["direction"].to_dict() == directions
    assert table.index[table["divides_people"]].tolist() == ["crunch"]
    assert table["effect"]["sweet"] == pytest.approx(0.7 * np.ptp(profile["sweet"]), rel=0.15)
    assert table["low"]["acid"] < table["effect"]["acid"] < table["high"]["acid"] < 0
    assert table["correlation"]["acid"] < -0.9 and abs(table["x"]["crunch"]) > 0.95
    by_group = table.filter(like="effect_in_group").loc["crunch"]
    assert by_group.min() < -1 and by_group.max() > 1
    answer = " ".join(found.answer())
    assert f"higher with more sweet, less acid: by {table['effect']['sweet']:.1f} points" in answer
    assert "crunch: in this panel" in answer and "colour" not in answer


def test_the_map_of_complete_ratings_is_their_principal_components(found):
    table = study(12)[0].pivot(index="assessor", columns="product", values="rating").to_numpy()
    shares = PCA(2).fit(table - table.mean(axis=1, keepdims=True)).explained_variance_ratio_
    assert found.preference_map.explained == pytest.approx(shares, abs=1e-3)


def test_predicted_cells_do_not_inflate_the_map(found):
    sparse = panelsim.segment(study(12, each=5)[0]).preference_map.explained.sum()
    assert -0.12 < sparse - found.preference_map.explained.sum() < 0.03


def test_the_external_map_is_judged_on_products_left_out():
    rng = np.random.default_rng(1)
    profile = pd.DataFrame(rng.standard_normal((7, 2)) @ rng.standard_normal((2, 5)))
    liking = profile[0].to_numpy() + 0.05 * rng.standard_normal(7)
    external = ExternalMap.of(profile, np.array([liking, rng.standard_normal(7)]))
    axes = PCA(2).fit_transform(scale(profile))
    guesses = cross_val_predict(LinearRegression(), axes, liking, cv=LeaveOneOut())
    assert external.fits["predicted"][0] == pytest.approx(1 - np.mean((guesses - liking) ** 2) / liking.var())
    assert external.fits["supported"].tolist() == [True, False]
    fitted = LinearRegression().fit(axes, liking).predict(axes)
    assert external.predict(0, external.products) == pytest.approx(fitted)


def test_the_external_map_finds_an_ideal_in_the_middle():
    profile = pd.DataFrame(scale(np.random.default_rng(2).standard_normal((14, 2))))
    external = ExternalMap.of(profile, 7 - (profile**2).sum(axis=1).to_numpy()[None])
    assert external.fits["shape"][0] != "vector" and external.fits["supported"][0]
    assert external.predict(0, np.zeros(2)) == pytest.approx(7)


@pytest.mark.parametrize("products", [2, 3, 4])
def test_few_products_support_no_driver_and_say_so(products):
    ratings, profile = study(12)
    found = panelsim.segment(ratings[ratings["product"] < products], profile=profile, resamples=20)
    assert not found.attributes["supported"].any()
    assert f"{products} products are too few" in " ".join(findings(found).answer)


def test_a_product_without_a_profile_is_refused():
    ratings, profile = study(12)
    with pytest.raises(panelsim.InputError, match="no sensory profile for the rated '11'"):
        panelsim.segment(ratings, profile=profile[:-1])


def test_six_chocolates_show_what_divides_people_but_no_driver(real_data):
    ratings = panelsim.read_ratings(real_data / "chocolates" / "hedochoc.csv")
    found = panelsim.segment(ratings, profile=real_data / "chocolates" / "sensochoc.csv")
    table = found.attributes.set_index("attribute")
    assert len(table) == 14 and not table["supported"].any() and not found.why.external_map.fits.supported[0]
    assert table["driver"]["MilkF"] == table["driver"]["CocoaF"] and table["divides_people"]["MilkF"]


def test_the_report_names_the_product_that_the_map_misses_most():
    ratings, profile = study(12)
    ratings = ratings.assign(rating=(ratings["rating"] - (ratings["product"] == 7)).clip(1))
    found = panelsim.segment(ratings, profile=profile.drop(columns="colour"))
    assert re.search(r"furthest out for '7', which is liked \S+ points less", on_external_map(found.why))
