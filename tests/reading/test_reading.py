import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import panelsim
from analysis.real_studies import FILES

NAMES = ["001", "127", "NA", "-20% salt", "=A", "<b>", "Crème", "a, b", "x;y"]
LONG = "assessor,product,rating\n" + "".join(
    f"A{person},{product},{1 + (person * 2 + index * 3) % 9}\n"
    for person in range(12)
    for index, product in enumerate("XYZ")
)


def triples(ratings):
    return sorted(
        zip(*(ratings[name].astype(str) for name in ("assessor", "product")), ratings["rating"], strict=True)
    )


@pytest.fixture
def read(tmp_path):
    def saved_and_read(text, **options):
        (tmp_path / "ratings.csv").write_text(text, encoding="utf-8")
        return panelsim.read_ratings(tmp_path / "ratings.csv", **options)

    return saved_and_read


@pytest.mark.parametrize(
    ("name", "expected"),
    {
        "white bread": (420, 12, 2520, 6.5925),
        "cocktails": (100, 16, 1600, 5.4481),
        "chocolates": (222, 6, 1332, 5.6802),
        "apples": (108, 5, 540, 5.2370),
        "perfumes": (103, 14, 1442, 5.6442),
        "ciders": (48, 6, 288, 5.3090),
        "raspberries": (125, 6, 750, 5.8467),
    }.items(),
)
def test_real_files(name, expected, real_data):
    ratings = panelsim.read_ratings(real_data / FILES[name][0], **FILES[name][1])
    found = (
        ratings["assessor"].nunique(),
        ratings["product"].nunique(),
        len(ratings),
        ratings["rating"].mean(),
    )
    assert found == pytest.approx(expected, abs=1e-4)


@settings(max_examples=120)
@given(
    st.integers(0, 10**6),
    st.sampled_from(["long", "assessors in rows", "products in rows"]),
    st.sampled_from(
        [(",", ".", "utf-8"), (";", ",", "cp1252"), ("\t", ".", "utf-16"), "xlsx", "parquet", "frame"]
    ),
    st.booleans(),
)
def test_random_tables_read_back(tmp_path_factory, seed, layout, form, on_a_line):
    rng = np.random.default_rng(seed)
    people = [f"{number:03}" for number in range(1, rng.integers(25, 50))]
    products = rng.choice(NAMES, rng.integers(3, 9), replace=False)
    index = pd.MultiIndex.from_product([people, products], names=["Consumer", "Sample"])
    values = rng.uniform(0, 10, len(index)).round(1) if on_a_line else rng.integers(1, 10, len(index))
    long = pd.Series(values, index, name="Liking").sample(frac=0.85, random_state=seed)
    table = {"long": long, "assessors in rows": long.unstack(1), "products in rows": long.unstack(0)}[layout]
    source = table = table.reset_index().rename_axis(columns=None)
    folder = tmp_path_factory.mktemp("tables")
    if form == "xlsx":
        literal = {"options": {"strings_to_formulas": False}}
        table.to_excel(source := folder / "r.xlsx", index=False, engine="xlsxwriter", engine_kwargs=literal)
    elif form == "parquet":
        table.to_parquet(source := folder / "r.parquet")
    elif form != "frame":
        table.to_csv(source := folder / "r.csv", index=False, sep=form[0], decimal=form[1], encoding=form[2])
    assert triples(panelsim.read_ratings(source)) == sorted((*key, value) for key, value in long.items())


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "Bread study, May\n\n" + text.replace("\n", "\r\n") + ",,\r\n",
        lambda text: text.replace("assessor,product,rating", "Panelist_Code,Sample_Name,OVERALL LIKING"),
        lambda text: text.replace(",", " ; "),
        lambda text: text.replace(",7\n", ",7 - Like moderately\n") + "A1,W,n/a\nA2,W,.\n",
        lambda text: "\n".join(f",{line}" for line in text.splitlines()),
    ],
)
def test_files_as_people_save_them(change, read):
    assert triples(read(change(LONG))) == triples(read(LONG))


def test_eyequestion_order_and_replicates(read):
    rows = [f"{a},{p},1,{r},0,{3 + a % 5 + r}" for a in range(9) for p in (127, 305) for r in (1, 2)]
    ratings = read("\n".join(["Assessor,Product,Session,Replica,Sequence,Liking", *rows]))
    assert len(ratings) == 36 and ratings["position"].isna().all() and ratings["session"].nunique() == 2


def test_extra_columns_beside_products_are_not_ratings(read):
    wide = pd.read_csv(io.StringIO(LONG)).pivot(index="assessor", columns="product", values="rating")
    assert triples(read(wide.assign(Age=range(30, 42), Gender="f").to_csv())) == triples(read(LONG))


@pytest.mark.parametrize(
    ("text", "named", "settled"),
    [
        (LONG + "A12,X,99\n", ["99", "38", "--missing 99"], {"missing": 99}),
        (LONG + "A1,X,2\n", ["A1", "--repeats"], {"repeats": True}),
        (
            LONG.replace("\n", ",4,5\n").replace("rating,4,5", "odour liking,taste liking,look liking"),
            ["taste liking", "--rating-column"],
            {"rating_column": "odour liking"},
        ),
        (
            pd.DataFrame(
                np.random.default_rng(0).integers(1, 10, (9, 10)), range(1, 10), range(1, 11)
            ).to_csv(),
            ["--layout"],
            {"layout": "products-in-rows"},
        ),
    ],
)
def test_doubt_is_named_with_the_option_that_settles_it(text, named, settled, read):
    with pytest.raises(panelsim.InputError) as error:
        read(text)
    assert all(each in str(error.value) for each in named), error.value
    assert len(read(text, **settled)) >= 36


def test_options_select_join_and_reverse(read):
    text = "judge,cider,temperature,site,score\n" + "".join(
        f"{a},{c},{t},{site},{2 + a}\n"
        for a in range(5)
        for c in "AB"
        for t in ("cold", "warm")
        for site in "NS"
    )
    options = {"product_column": ["cider", "temperature"], "where": {"site": "N"}, "scale": "1-7"}
    ratings = read(text, **options, reverse=True)
    assert (len(ratings), ratings["product"].nunique(), ratings["rating"].iloc[0]) == (20, 4, 6)
    with pytest.raises(panelsim.InputError, match="site"):
        read(text, product_column=["cider", "temperature"])


def broken_workbook():
    pd.read_csv(io.StringIO(LONG)).to_excel(content := io.BytesIO(), engine="xlsxwriter")
    return content.getvalue()[:2000]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("empty.csv", b""),
        ("header.csv", b"assessor,product,rating\n"),
        ("binary.csv", bytes(range(256)) * 9),
        ("cut.csv", (LONG + 'A12,"X').encode()),
        ("cut.xlsx", broken_workbook()),
        ("cut.parquet", b"PAR1" + bytes(90)),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_broken_file_gets_one_paragraph(name, content, refused, tmp_path):
    (tmp_path / name).write_bytes(content)
    assert name in refused("compare", tmp_path / name, "--out", tmp_path / "out")


def test_a_file_past_the_limit_is_refused_unread(refused, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(3_000_000_000)
    assert "limit" in refused("segment", tmp_path / "huge.csv")


WIDE = "consumer,X,Y,Z\n" + "".join(f"A{n},{1 + n % 9},{9 - n % 8},{1 + n * 2 % 9}\n" for n in range(60))


@pytest.mark.parametrize("labels", [("Avg", "St Dev"), ("Moyenne", "Ecart-type"), ("Mean", "Spread")])
def test_closing_rows_of_statistics_are_not_assessors(labels, tmp_path):
    (tmp_path / "r.csv").write_text(f"{WIDE}{labels[0]},4.85,5.57,4.9\n{labels[1]},2.58,2.31,2.6\n")
    assert len(panelsim.read_ratings(tmp_path / "r.csv")) == 180


def test_a_last_assessor_who_gave_fractions_is_kept(tmp_path):
    (tmp_path / "r.csv").write_text(f"{WIDE}A60,4.8,5.2,4.9\n")
    assert len(panelsim.read_ratings(tmp_path / "r.csv")) == 183


def test_zeros_under_a_nine_point_scale_are_questioned(tmp_path):
    (tmp_path / "r.csv").write_text(WIDE + "".join(f"B{n},0,5,6\n" for n in range(12)))
    with pytest.raises(panelsim.InputError, match="--missing 0"):
        panelsim.read_ratings(tmp_path / "r.csv")
    assert panelsim.read_ratings(tmp_path / "r.csv", scale=(0, 10))["rating"].min() == 0


def test_purchase_intent_is_no_product():
    table = pd.read_csv(io.StringIO(WIDE)).assign(**{"Purchase intent": np.arange(60) % 5 + 1})
    assert panelsim.read_ratings(table)["product"].nunique() == 3


def test_a_product_that_hardly_anyone_rated_is_pointed_out(command, tmp_path):
    (tmp_path / "r.csv").write_text(LONG.replace("A3,X", "A3,Xx"))
    said = command("compare", tmp_path / "r.csv", "--out", tmp_path / "out").out
    assert "Hardly anyone rated 'Xx'" in said


def test_a_column_with_gaps_is_not_offered_to_tell_studies_apart():
    once = pd.read_csv(io.StringIO(LONG))
    table = pd.concat([once.assign(creased="NA", berry="rasp"), once.assign(creased="1", berry="blue")])
    with pytest.raises(panelsim.InputError, match="berry=rasp"):
        panelsim.read_ratings(table)


def test_a_product_called_standard_type_is_no_statistic():
    table = pd.read_csv(io.StringIO(WIDE)).rename(columns={"Z": "Standard type"}).assign(**{"Ecart-type": 2})
    assert set(panelsim.read_ratings(table)["product"]) == {"X", "Y", "Standard type"}


def test_repeats_stay_in_one_sitting_so_that_row_order_changes_nothing():
    table = pd.read_csv("tests/inputs/one_repeat.csv")
    both = [panelsim.read_ratings(rows, repeats=True) for rows in (table, table[::-1].reset_index(drop=True))]
    assert both[0]["session"].nunique() == 1
    pd.testing.assert_frame_equal(*(next(iter(panelsim.compare(each).tables().values())) for each in both))


def test_the_scale_outlives_a_merge_and_a_saved_file(read):
    ratings = read(LONG, scale="0-10").merge(pd.DataFrame({"product": list("XYZ"), "brand": "ours"}))
    for again in (panelsim.read_ratings(ratings), read(ratings.to_csv(index=False))):
        assert again.attrs["scale"] == (0, 10) and set(again["scale"]) == {"0 to 10"}
