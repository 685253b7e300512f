from collections import Counter
from itertools import combinations, pairwise, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

import panelsim
from panelsim.designs.bounds import least_pair_spread
from panelsim.designs.sheets.printing import write_serving_sheets


def spreads(order, products):
    """The range of each kind of count, by plain counting."""
    rows, names = order.tolist(), range(products)

    def spread(seen, possible):
        counts = Counter(seen)
        return np.ptp([counts[each] for each in possible])

    return {
        "replication": spread((each for row in rows for each in row), names),
        "positions": max(spread(column, names) for column in order.T.tolist()),
        "pairs": spread(
            (each for row in rows for each in combinations(sorted(row), 2)), combinations(names, 2)
        ),
        "carry_over": spread((each for row in rows for each in pairwise(row)), permutations(names, 2)),
    }


@pytest.mark.parametrize("sizes", [(7, 3, 7), (12, 6, 22), (12, 4, 33), (13, 4, 13), (16, 6, 16)])
def test_exact_designs_are_found(sizes):
    design = panelsim.design(*sizes)
    assert spreads(design.order, sizes[0])["pairs"] == 0
    assert design.summary()["balanced"] and design.summary()["a_efficiency"] == pytest.approx(1)


@given(st.integers(4, 30), st.floats(0, 1), st.integers(60, 600))
@example(23, 0.05, 359)  # its first blocks have no level order
def test_any_size_is_level(products, share, assessors):
    size = 2 + round(share * (products - 2))
    design = panelsim.design(products, size, assessors)
    found = spreads(design.order, products)
    assert all(len(set(row)) == size for row in design.order.tolist())
    assert found["replication"] <= 1 and found["positions"] <= 1 and found["carry_over"] <= 2
    assert found["pairs"] <= max(2, least_pair_spread(products, size, assessors))
    assert {name: high - low for name, (low, high) in design.balance.ranges.items()} == found


@pytest.mark.parametrize(("products", "assessors"), [(6, 6), (5, 10), (8, 64)])
def test_complete_blocks_are_williams_squares(products, assessors):
    assert set(spreads(panelsim.design(products, products, assessors).order, products).values()) == {0}


def test_any_first_part_of_the_list_is_nearly_level():
    order = panelsim.design(12, 6, 420).order
    for count in (25, 77, 150, 333):
        found = spreads(order[:count], 12)
        assert found["replication"] <= 3 and found["positions"] <= 4


def test_balance_is_claimed_only_when_true():
    summary = panelsim.design(5, 3, 5).summary()
    assert not summary["balanced"] and summary["nearest_balanced_sizes"] == [10]
    with pytest.raises(panelsim.InputError, match=r"cannot connect.*at least 11"):
        panelsim.design(12, 2, 5)


def test_a_efficiency_is_the_ratio_of_mean_variances():
    design = panelsim.design(9, 3, 14, kind="random", seed=2)
    incidence = (design.order[:, :, None] == np.arange(9)).sum(axis=1)
    inverse = np.linalg.pinv(np.diag(incidence.sum(axis=0)) - incidence.T @ incidence / 3)
    variance = np.mean(
        [inverse[i, i] + inverse[j, j] - 2 * inverse[i, j] for i, j in combinations(range(9), 2)]
    )
    meetings = 14 * 3 * 2 / (9 * 8)
    assert design.summary()["a_efficiency"] == pytest.approx(2 * 3 / (meetings * 9) / variance)


def test_sensory_blocks_spread_out_and_nest():
    profile = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), columns=list("abc"))
    profile.insert(0, "product", [f"P{number}" for number in range(1, 13)])
    design = panelsim.design(12, 6, 120, kind="sensory-informed", profile=profile)
    assert (
        design.summary()["a_efficiency"] >= 0.99 and min(design.summary()["sensory_spread"].values()) > 1.01
    )
    for first in (3, 4, 6):
        found = spreads(design.order[:, :first], 12)
        assert found["replication"] <= 1 and found["positions"] <= 1


def test_sittings_replicates_a_warm_up_and_a_reference():
    design = panelsim.design(9, 4, 40, sessions=2, replicates=2, warm_up="P2", reference="P1")
    table = design.table()
    scored = table[table["position"] > 0]
    assert set(table.loc[table["position"] == 0, "product"]) == {"P2"} and len(table) == 40 * 10
    assert set(scored.groupby(["assessor", "product"], observed=True).size()) == {2}
    assert (scored["product"] == "P1").sum() == 80
    assert table["code"].between(100, 999).all() and not table.duplicated(["assessor", "code"]).any()
    portions = design.tables()["portions"].set_index("product")["portions"]
    assert portions.to_dict() == table["product"].value_counts().to_dict()


@pytest.mark.parametrize("written", ["design.csv", "serving_sheets.csv"])
def test_a_written_design_reads_back_and_can_be_simulated(written, command, tmp_path):
    sizes = ["--products", "=A,001,NA,d e", "--per-assessor", 3, "--assessors", 10, "--warm-up", "NA"]
    assert command("design", *sizes, "--out", tmp_path / "made").status == 0
    assert command("design", tmp_path / "made" / written, "--out", tmp_path / "checked").status == 0
    assert (tmp_path / "checked/design.csv").read_text() == (tmp_path / "made/design.csv").read_text()
    assert len(pd.read_excel(tmp_path / "made/serving_sheets.xlsx", None, engine="calamine")) >= 2
    scenario = panelsim.Scenario(
        products={"names": ["=A", "001", "NA", "d e"]}, design={"file": tmp_path / "made" / written}
    )
    assert len(panelsim.simulate(scenario).responses) == 30


def test_a_disconnected_file_is_condemned(command, tmp_path):
    (tmp_path / "own.csv").write_text("assessor,position 1,position 2\n1,A,B\n2,B,A\n3,C,D\n4,D,C\n")
    assert "not connected" in command("design", tmp_path / "own.csv", "--out", tmp_path / "out").out


def test_a_missing_session_is_not_taken_for_another_sitting(refused, tmp_path):
    (tmp_path / "own.csv").write_text(
        "assessor,session,position,product\n1,n/a,1,A\n1,1,2,B\n2,1,1,B\n2,1,2,A\n"
    )
    assert "Row 2" in refused("design", tmp_path / "own.csv", "--out", tmp_path / "out")


def test_an_unknown_kind_is_an_error_that_lists_the_kinds(command):
    with pytest.raises(panelsim.InputError, match="complete, balanced, sensory-informed, random"):
        panelsim.design(6, 3, 10, kind="latin")
    with pytest.raises(panelsim.InputError, match="sensory-informed"):
        panelsim.Scenario(products={"count": 6}, panel={"assessors": 9}, design={"kind": "latin"})
    assert "random" in command("design", "--help").out


def test_one_assessor_cannot_get_a_code_twice(refused, tmp_path):
    (tmp_path / "own.csv").write_text("assessor,product,code\n1,A,301\n1,B,522\n2,B,522\n2,A,522\n")
    assert "Row 5" in refused("design", tmp_path / "own.csv", "--out", tmp_path / "out")


def codes_of(*sizes, **options):
    table = panelsim.design(*sizes, **options).table()
    return dict(zip(table["product"], table["code"], strict=True))


def test_codes_follow_from_the_seed_and_the_names():
    usual = codes_of(["rye", "oat", "spelt"], 2, 6)
    assert (
        usual == codes_of(["spelt", "rye", "oat"], 3, 30) != codes_of(["rye", "oat", "spelt"], 2, 6, seed=1)
    )
    assert not set(usual.values()) & set(codes_of(["cola", "lime", "tonic"], 2, 6).values())


def test_field_sheets_agree_with_the_design(command, tmp_path):
    (tmp_path / "ids.csv").write_text(
        "Panellist,age\n" + "".join(f"00{n},40\n" for n in range(9)) + "<b>,9\n"
    )
    sizes = ["--products", "Rye,Oat,Spelt,Wheat", "--per-assessor", 3, "--replicates", 2, "--sessions", 4]
    said = command(
        "design",
        *sizes,
        "--ids",
        tmp_path / "ids.csv",
        "--warm-up",
        "Plain",
        "--spare",
        50,
        "--out",
        tmp_path / "out",
    ).out
    assert "4 sittings of 2, 2, 1 and 1" in " ".join(said.split()) and "3 of 4 products" in said
    design, key, codes, numbers, portions = (
        pd.read_csv(tmp_path / f"out/{name}.csv", dtype={"assessor": str})
        for name in ("design", "key", "serving_codes", "serving_numbers", "portions")
    )
    assert design["assessor"].unique().tolist() == [*(f"00{n}" for n in range(9)), "<b>"]
    assert key["code"].is_unique and set(key["product"][key["warm_up"]]) == {"Plain"}
    for sheet, column in ((codes, "code"), (numbers, "sample")):
        cups = sheet.melt(["assessor", "session"], var_name="position", value_name=column).dropna()
        cups["position"] = cups["position"].str.replace("warm_up", "0").str[-1].astype(int)
        decoded = cups.astype({column: int}).merge(key, on=["session", column])
        assert len(decoded.merge(design, on=list(design))) == len(decoded) == len(design) == 100
    assert (key["spares"] == np.ceil(key["portions"] / 2)).all()
    labels = (tmp_path / "out/cup_labels.html").read_text()
    assert labels.count("<div>") == portions["to_prepare"].sum() == 100 + key["spares"].sum()
    assert "&lt;b&gt;, serving 1" in labels and "Rye" not in labels


def test_a_bare_list_of_ids_does_not_lose_its_first(refused, tmp_path):
    (tmp_path / "ids.csv").write_text("Judge1\nJudge2\nJudge3\n")
    assert "heading" in refused(
        "design", "--products", 2, "--ids", tmp_path / "ids.csv", "--out", tmp_path / "o"
    )


def test_a_warm_up_of_its_own_is_no_product_anywhere(tmp_path):
    panelsim.design(4, 3, 8, warm_up="water").table().to_csv(tmp_path / "own.csv", index=False)
    for design in ({"file": tmp_path / "own.csv"}, {"warm_up": "water", "per_assessor": 3}):
        study = panelsim.simulate(
            panelsim.Scenario(products={"count": 4}, panel={"assessors": 8}, design=design)
        )
        assert len(study.responses) == 24 and (study.truth["fatigue"] > 0).all()
        assert study.design.summary()["n_products"] == 4 and study.design.summary()["balanced"]
    with pytest.raises(panelsim.InputError, match="almost the product 'P1'"):
        panelsim.design(4, 3, 8, warm_up="p1")


def test_the_sheet_that_leaves_the_kitchen_is_blind(tmp_path):
    design = panelsim.design(["Rye", "Oat", "Spelt"], 2, 6)
    write_serving_sheets(design.tables(), tmp_path / "sheets.xlsx")
    blind = pd.read_excel(tmp_path / "sheets.xlsx", engine="calamine")
    assert list(blind) == ["Assessor", "Session", "Sample 1", "Sample 2"]
    assert blind.iloc[:, 2:].to_numpy().ravel().tolist() == design.table()["code"].tolist()


def test_carry_over_is_counted_only_inside_a_sitting():
    design = panelsim.design(6, 5, 12, sessions=2, kind="random")
    sittings = design.table().groupby(["assessor", "session"], observed=True)["product"]
    follows = Counter(pair for _, products in sittings for pair in pairwise(products))
    counted = design.tables()["pair_counts"].set_index(["product", "other"])["other_next"]
    assert counted[counted > 0].to_dict() == follows
