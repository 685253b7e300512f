import numpy as np
import pandas as pd
import pytest

import panelsim

SALT = np.linspace(0.9, 1.8, 181)


def scenario(given, **panel):
    products = {"count": 8, "ranges": {"salt": [0.9, 1.8], "fat": [0, 20]}}
    return panelsim.Scenario(
        products=products, panel={"assessors": 2000, "behaviour": "ideal", **given, **panel}
    )


def along_salt(study):
    return study.liking_of(pd.DataFrame({"product": SALT.astype(str), "salt": SALT, "fat": 10}))[1]


def test_liking_is_a_parabola_about_the_ideal():
    made = scenario({"map": {"ideal": {"salt": 1.2}, "tolerance": {"salt": 0.4}}}, personal=0, mean=6.0)
    liking = along_salt(panelsim.simulate(made))[0]
    assert liking.max() - liking[5:-5] == pytest.approx(((SALT[5:-5] - 1.2) / 0.4) ** 2, abs=1e-6)
    assert made.product_means.mean() == pytest.approx(6)


def test_ideals_spread_between_people_as_stated():
    study = panelsim.simulate(scenario({"map": {"ideal": {"salt": 1.3}, "spread": {"salt": 0.1}}}, mean=5.0))
    best = SALT[along_salt(study).argmax(axis=1)]
    assert (best.mean(), best.std()) == pytest.approx((1.3, 0.1), abs=0.01)
    assert study.peaks.loc[0, ["peak", "spread"]].tolist() == pytest.approx([1.3, 0.1], abs=0.01)
    assert study.scenario.product_means.std(ddof=1) == pytest.approx(0.78, abs=0.03)


def test_named_segments_have_their_own_ideals():
    segments = [
        {"name": name, "map": {"ideal": {"salt": salt}}} for name, salt in [("light", 1.0), ("salty", 1.7)]
    ]
    study = panelsim.simulate(scenario({"segments": segments}))
    best = pd.Series(SALT[along_salt(study).argmax(axis=1)]).groupby(
        study.assessors["segment_name"], observed=True
    )
    assert best.median().to_dict() == pytest.approx({"light": 1.0, "salty": 1.7}, abs=0.05)
    assert best.std().min() > 0.03
    assert "salt 1 for light" in str(study) and "salt 1.7 for salty" in str(study)


def test_a_knot_in_the_wrong_units_is_shown_where_it_fell(command, tmp_path):
    (tmp_path / "salt.toml").write_text(
        'products = { ingredients = ["salt"], amounts = [[0.9], [1.2], [1.5], [1.8]] }\n'
        "[panel]\nassessors = 9\npersonal = 0.2\nmap.responses.salt = [[0.333, 2], [1, -1]]\n"
    )
    said = command("simulate", tmp_path / "salt.toml", "--out", tmp_path / "out").out
    assert "salt 0.6 (outside the 0.9 to 1.8 tested)" in " ".join(said.split())
    assert pd.read_csv(tmp_path / "out/peaks.csv")["peak"].tolist() == pytest.approx([0.6], abs=0.002)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"ideal": {"salt": 0.33}}, "outside that ingredient's range of 0.9 to 1.8"),
        ({"ideal": {"pepper": 1}}, "no ingredient"),
        ({"spread": {"salt": 0.1}}, "has no ideal"),
        ({"ideal": {"salt": 1.2}, "combine": "multiplicative"}, "plain sum"),
        ({"ideal": {"salt": 1.2}, "responses": {"salt": 1, "fat": 1}}, "no other ingredient"),
    ],
)
def test_ideals_that_cannot_hold_are_refused(given, message):
    with pytest.raises(panelsim.InputError, match=message):
        panelsim.simulate(scenario({"map": given}))
