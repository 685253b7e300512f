"""Real people stay, whatever they are called, and rows that are no people never pass for them."""

import numpy as np
import pandas as pd
import pytest

import panelsim
from panelsim.files.questions import Question

BREADS = ["Rye", "Oat", "Spelt", "Wheat", "Barley"]
NUMBERED = [f"C{each:02}" for each in range(1, 41)]
NAMES = [first + last for first in ("An", "Bo", "Ca", "Du") for last in "bdfgk"]
INITIALS = [first + last for first in "ABCD" for last in "EFGHK"]
LAYOUTS = {
    "wide": lambda table: table.rename_axis("Consumer"),
    "turned": lambda table: table.T.rename_axis("Product"),
    "long": lambda table: (
        table.stack().dropna().rename_axis(["Consumer", "Product"]).reset_index(name="Liking")
    ),
}


def panel(seed=0, people=NUMBERED, scale=(1, 9), products=BREADS):
    rng = np.random.default_rng(seed)
    liking = rng.normal(0.6, 0.1, len(products)) + rng.normal(0, 0.1, (len(people), 1))
    marks = scale[0] + np.ptp(scale) * rng.normal(liking, 0.2).clip(0, 1)
    return pd.DataFrame(marks.round(), people, products)


def rows(**named):
    return pd.DataFrame({name: list(values) for name, values in named.items()}, BREADS).T


def is_right(table, clean, **options):
    ratings = panelsim.read_ratings(table, **options)
    found = set(zip(ratings["assessor"], ratings["product"], ratings["rating"], strict=True))
    return found == {(*key, mark) for key, mark in clean.stack().dropna().items()}


def is_settled(table, clean, **options):
    """Read rightly, at once or by the first choice that is offered."""
    try:
        return is_right(table, clean, **options)
    except Question as question:
        return is_right(table, clean, **question.choices[0].added_to(options))


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("people", [NUMBERED, NAMES])
@pytest.mark.parametrize("options", [{}, {"scale": "0-100"}])
def test_a_row_of_percentages_does_not_stretch_the_scale(layout, people, options):
    clean = panel(people=people)
    for shares in ([45, 20, 63, 38, 8], [5, 0, 35, 8, 3]):
        assert is_settled(LAYOUTS[layout](pd.concat([clean, rows(T2B=shares)])), clean, **options)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("scale", [(0, 1), (1, 5)])
def test_max_and_those_after_him_are_people(layout, scale):
    for seed in range(6):
        clean = panel(seed, [*NAMES[:11], "Max", "Jon", "Ali"], scale, BREADS[:3])
        assert is_right(LAYOUTS[layout](clean), clean)


def test_a_last_max_who_likes_everything_is_questioned_and_not_dropped():
    clean = panel(people=NAMES, scale=(0, 1))
    table = pd.concat([clean, rows(Max=[1] * 5)]).rename_axis("Consumer")
    with pytest.raises(Question, match="move it in among the others"):
        panelsim.read_ratings(table)
    assert is_settled(table, clean) and is_right(table.iloc[np.r_[:9, 20, 9:20]], table)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("people", [NUMBERED, NAMES])
def test_facts_and_results_at_an_end_are_no_assessors(layout, people):
    clean = panel(people=people)
    above = {"Sugar (g)": [2, 4, 6, 8, 3], "Session": [1, 1, 2, 2, 2], "Koodi": [475, 812, 236, 590, 147]}
    below = [
        rows(Men=clean[:9].mean().round(1), Women=clean[9:].mean().round(1)),
        rows(**{"Last year": [6, 5, 7, 4, 6]}),
    ]
    for name, values in above.items():
        assert is_settled(LAYOUTS[layout](pd.concat([rows(**{name: values}), clean])), clean)
    for more in below:
        assert is_settled(LAYOUTS[layout](pd.concat([clean, more])), clean)


def test_people_above_a_mean_stay_though_they_say_yes_or_no_to_all():
    clean = panel(1, NAMES, (0, 1), BREADS[:3])
    clean.iloc[-2:] = [[0] * 3, [1] * 3]
    table = pd.concat([clean, clean[:-2].mean().round(1).to_frame("Men").T])
    assert is_settled(LAYOUTS["wide"](table), clean)


def test_a_row_outside_the_series_is_questioned_only_at_an_end():
    clean, mode = panel(), rows(Wynik=panel().mode().iloc[0])
    assert is_settled(LAYOUTS["wide"](pd.concat([clean, mode])), clean)
    assert is_settled(LAYOUTS["long"](pd.concat([clean, rows(Q1=[3, 4, 4, 5, 2])])), clean)
    for people in ([*NUMBERED[:9], "Anna", *NUMBERED[9:]], [*NUMBERED, "C40b"]):
        assert is_right(LAYOUTS["wide"](clean := panel(people=people)), clean)


@pytest.mark.parametrize("initials", ["NR", "ID", "NO", "OL"])
@pytest.mark.parametrize("corner", ["", "Bread", "Product"])
def test_initials_are_no_headings(initials, corner):
    clean = panel(people=[*INITIALS[:7], initials, *INITIALS[7:]], scale=(1, 5))
    assert is_right(clean.T.rename_axis(corner).reset_index(), clean)


def test_one_product_in_rows_does_not_crash():
    clean = panel(people=INITIALS)
    assert is_right(
        clean.T.rename_axis("Bread"), clean[["Rye"]], where="Bread=Rye", layout="products-in-rows"
    )


def test_a_well_liked_product_does_not_hide_summaries_on_a_line_scale():
    clean = (panel(scale=(0, 70))).assign(Oat=lambda table: table["Oat"] + 30)
    assert is_right(LAYOUTS["long"](clean.assign(Overall=clean.mean(axis=1).round())), clean)
    assert is_right(LAYOUTS["wide"](clean.assign(Gap=clean.max(axis=1) - clean.min(axis=1))), clean)


def test_a_product_called_n_is_no_statistic_of_yes_and_no():
    for seed in range(6):
        clean = panel(seed, NUMBERED[:14], (0, 1), list("ABCDEFGN"))
        assert is_right(LAYOUTS["long"](clean), clean)


def test_name_beside_an_unknown_heading_is_the_assessor():
    clean = panel(people=NAMES[:12], products=["317", "582", "940", "226", "761", "498"])
    blocks = clean.mask(np.random.default_rng(0).random(clean.shape).argsort() > 2)
    for table in (clean, blocks):
        assert is_right(LAYOUTS["long"](table).set_axis(["Name", "Bread", "Overall liking"], axis=1), table)


def test_small_signs_together_tell_the_layout():
    clean = panel(people=INITIALS[:14], products=list("ABCDEFG"))
    assert is_right(clean.rename_axis("Name").reset_index(), clean)
    assert is_right(clean.T.rename_axis("Bread").reset_index(), clean)


def test_many_numbered_products_are_not_taken_for_the_panel():
    clean = panel(people=NAMES[:10], products=[f"P{each}" for each in range(1, 14)])
    with pytest.raises(Question, match="are the assessors"):
        panelsim.read_ratings(clean.rename_axis("Name").reset_index())
