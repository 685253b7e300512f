"""Sheets as laboratories keep them: results above and below the ratings, labels written once, subtotals."""

import numpy as np
import pandas as pd
import pytest

import panelsim
from panelsim.files.questions import Question
from panelsim.reading.design.servings import read_servings
from panelsim.reading.people import read_people
from panelsim.reading.products import read_product_table
from panelsim.reading.profile import read_profile

RNG = np.random.default_rng(4)
WIDE = pd.DataFrame(
    RNG.binomial(8, 0.6, (24, 3)) + 1, pd.Index(range(101, 125), name="Consumer"), ["Rye", "Oat", "Spelt"]
)
LONG = WIDE.rename_axis(columns="Product").stack().rename("Liking").reset_index()
RIGHT = {(str(who), what, mark) for who, what, mark in LONG.itertuples(index=False)}
MEANS = "Mean," + ",".join(f"{mean:.2f}" for mean in WIDE.mean()) + "\n"


def saved(folder, text):
    (folder / "r.csv").write_text(text, encoding="utf-8")
    return folder / "r.csv"


def triples(source, **options):
    ratings = panelsim.read_ratings(source, **options)
    return set(zip(ratings["assessor"], ratings["product"], ratings["rating"], strict=True))


def with_subtotals(error=0):
    parts = [
        rows.to_csv(index=False, header=False) + f",{name} ka,{rows['Liking'].mean() + error:.2f}\n"
        for name, rows in LONG.groupby("Product")
    ]
    return "Consumer,Product,Liking\n" + "".join(parts)


SHEETS = {
    "means on top": MEANS + "\n" + WIDE.to_csv(),
    "mean ± SD": WIDE.to_csv() + "Ort.,5.9 ± 1.2,6.1 ± 1.4,5.5 ± 1.1\n",
    "labels written once": LONG.assign(Consumer=LONG["Consumer"][::3].astype(str)).to_csv(index=False),
    "subtotals": with_subtotals(),
    "ids from pandas": WIDE.set_axis(WIDE.index.astype(float)).to_csv(),
    "points in Korean": WIDE.map("{}점".format).to_csv(),
    "numbers and names": LONG.assign(Nro=LONG.index % 3 + 1, Leipä=LONG["Product"])
    .drop(columns="Product")
    .to_csv(index=False),
}


@pytest.mark.parametrize("sheet", SHEETS)
def test_the_sheet_reads_with_no_options(sheet, tmp_path):
    assert triples(saved(tmp_path, SHEETS[sheet])) == RIGHT


def test_a_rating_without_an_assessor_is_no_subtotal(tmp_path):
    with pytest.raises(panelsim.InputError, match="has no assessor"):
        triples(saved(tmp_path, with_subtotals(error=0.5)))


def test_ratings_that_come_at_even_steps_are_not_filled_down():
    table = (WIDE * 10 + RNG.random(WIDE.shape)).round(2)
    table.iloc[1::2, 0] = np.nan
    assert len(panelsim.read_ratings(table)) == 60


def test_a_table_of_counts_under_the_ratings_is_named_by_its_rows(tmp_path):
    counts = WIDE.apply(lambda marks: marks.value_counts()).fillna(0).rename_axis("Score")
    path = saved(tmp_path, WIDE.to_csv() + "\n" + counts.to_csv())
    with pytest.raises(Question, match=f"--ignore-row 27-{27 + len(counts)} ") as asked:
        triples(path)
    assert triples(path, **asked.value.choices[0].options) == RIGHT


def test_assessors_under_a_caption_are_kept(tmp_path):
    assert len(triples(saved(tmp_path, WIDE.to_csv() + "Late,,,\n201,2,9,4\n202,8,1,7\n"))) == 78
    with pytest.raises(Question, match="label it as the others are"):
        triples(saved(tmp_path, WIDE.to_csv() + "Late,,,\nAnn,2,9,4\nBo,8,1,7\n"))


def test_the_liking_is_offered_first_among_stacked_questions():
    table = pd.concat([LONG.assign(Question="Sweetness", Liking=3), LONG.assign(Question="Overall liking")])
    table = table.rename(columns={"Liking": "Value"}).reset_index(drop=True)
    with pytest.raises(Question) as asked:
        triples(table)
    assert triples(table, **asked.value.choices[0].options) == RIGHT


def test_remarks_in_the_first_column_name_nobody():
    table = WIDE.reset_index(drop=True)
    table.insert(0, "Any comments?", ["nice", "", "dry"] * 8)
    assert len(panelsim.read_ratings(table)) == 72


def test_a_surveymonkey_export_without_its_columns_of_ids(tmp_path):
    header = "Your age?,How much do you like each?,,\nResponse,Rye,Oat,Spelt\n"
    rows = WIDE.set_axis(["18-24", "25-34", "35-44"] * 8).to_csv(header=False)
    assert [each[1:] for each in sorted(triples(saved(tmp_path, header + rows))) if each[0] == "1"] == sorted(
        WIDE.iloc[0].items()
    )


def test_a_table_with_no_ratings_left_gives_a_message():
    table = WIDE.assign(Date="1 May", Remark="fine")
    with pytest.raises(panelsim.InputError, match="no table of ratings"):
        panelsim.read_ratings(table, ignore_column=list(WIDE))


def test_recipes_with_dashes_for_units_and_wide_digits(tmp_path):
    recipes = read_product_table(saved(tmp_path, "Product,Salt,Sugar\n,-,-\nA,１．５,4\nB,2,7\n"))
    assert recipes["Salt"].tolist() == [1.5, 2]


def test_a_stray_full_stop_makes_no_new_product_in_a_design():
    design = LONG.drop(columns="Liking")
    design.loc[3, "Product"] = "Rye."
    with pytest.raises(panelsim.InputError, match=r"Row 5 .* 'Rye\.'"):
        read_servings(design)


def test_a_trait_in_thousands(tmp_path):
    incomes = "Consumer;Income\n" + "".join(f"{who};{who} 500\n" for who in range(20, 30))
    assert read_people(saved(tmp_path, incomes))["Income"][0] == 20_500
    with pytest.raises(panelsim.InputError, match=r"20\.500.*thousands"):
        read_people(saved(tmp_path, incomes.replace(" ", ".")))


def test_a_raw_profile_with_replicates_under_an_unknown_heading():
    raw = pd.concat([LONG.assign(Wdh=each) for each in (1, 2)], ignore_index=True)
    raw = raw.set_axis(["Prüfer", "Brot", "süß", "Wdh"], axis=1)
    assert read_profile(raw).set_index("product").to_dict() == {"süß": WIDE.mean().to_dict()}
    raw.loc[0, "Brot"] = "Rye loaf"
    assert "Few rows describe 'Rye loaf'" in read_profile(raw.drop(columns="Wdh")).attrs["read_as"]
