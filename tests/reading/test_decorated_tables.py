"""Clean tables, decorated as people decorate them, give the same ratings or a stop: never other ratings."""

import numpy as np
import pandas as pd
import pytest

import panelsim
from panelsim.files.questions import Question

PRODUCTS = ["Rye", "Test", "Max", "Total", "Country", "Kids", "Żytni", "317", "-20% salt", "Mean Green", "NA"]
PEOPLE = [
    "Ann",
    "Max",
    "Bo",
    "Min",
    "Cy",
    "Di",
    "Ed",
    "Flo",
    "Gus",
    "Hal",
    "Ivy",
    "Jo",
    "Kit",
    "Lou",
    "Mo",
    "Ned",
    "Oz",
    "Pat",
    "Quin",
    "Ray",
    "Sam",
    "Tim",
    "Una",
    "Val",
]
STATISTICS = {
    ("Mean", "Keskiarvo"): lambda lines: lines.mean().round(2),
    ("SD", "Hajonta"): lambda lines: lines.std().round(2),
    ("Total", "Yhteensä"): lambda lines: lines.sum(),
    ("Max", "Suurin"): lambda lines: lines.max(),
    ("Min", "Pienin"): lambda lines: lines.min(),
    ("Median", "Mediaani"): lambda lines: lines.median(),
    ("Range", "Vaihtelu"): lambda lines: lines.max() - lines.min(),
    ("N", "Määrä"): lambda lines: lines.count(),
}
QUESTIONS = {
    "Age": lambda rng, n: rng.integers(18, 70, n),
    "Ikä": lambda rng, n: rng.integers(18, 70, n),
    "Sukupuoli": lambda rng, n: rng.integers(1, 3, n),
    "Siviilisääty": lambda rng, n: rng.integers(1, 4, n),
    "How hungry are you?": lambda rng, n: rng.integers(1, 10, n),
    "Purchase intent": lambda rng, n: rng.integers(1, 6, n),
    "Kommentti": lambda rng, n: rng.choice(["", "nice", "dry,\nhard,old,flat,dull,grey,cold,wet"], n),
    "Postinumero": lambda rng, n: rng.integers(10_000, 99_999, n),
}


def clean_table(rng):
    count = rng.integers(20, 60)
    people = PEOPLE if rng.random() < 0.3 else [f"C{number}" for number in range(1, count)]
    products = rng.choice(PRODUCTS if rng.random() < 0.5 else list("ABCDEFGH"), rng.integers(3, 8), False)
    liking = rng.normal(5.8, 0.7, len(products)) + rng.normal(0, 0.8, (len(people), 1))
    liking = np.clip(liking + rng.normal(0, 1.7, liking.shape), 1, 9)
    table = pd.DataFrame(liking.round(1 if rng.random() < 0.25 else 0), people, products)
    return table.mask(rng.random(table.shape) < rng.choice([0, 0.08]))


def with_summaries(table, of, rng):
    """More rows: at the end, at the start or, all together, in the middle."""
    language = rng.integers(2)
    chosen = rng.choice(len(STATISTICS), rng.integers(1, 5), replace=False)
    # A row of maxima under an unknown name is just another person, unless a mean stands with it.
    chosen = dict.fromkeys([0, *chosen] if len(of.columns) < 10 else chosen)
    rows = {names[language]: compute(of) for names, compute in (list(STATISTICS.items())[n] for n in chosen)}
    rows = pd.DataFrame({name: row for name, row in rows.items() if name not in table.index}).T
    at = rng.choice([0, len(table) // 2, len(table), len(table)])
    return (
        pd.concat([table[:at], rows, table[at:]])
        if len(rows) > (len(of.columns) < 10) * (len(chosen) - 1)
        else table
    )


def decorated(clean, rng):
    table, layout = clean.copy(), rng.choice(["wide", "wide", "turned", "long", "survey"])
    if layout == "survey":
        joint, ask = (
            rng.choice([" - ", "_", ": "]),
            ["Liking", *rng.choice(["Aroma", "Makeus", "JAR"], 2, False)],
        )
        other = {name: rng.integers(1, rng.choice([6, 10]), clean.shape) for name in ask[1:]}
        table = pd.concat({name: clean * 0 + other[name] if name in other else clean for name in ask}, axis=1)
        table = table.swaplevel(axis=1)[clean.columns] if rng.random() < 0.5 else table
        if rng.random() < 0.5:
            return table.rename_axis("Consumer").to_csv()
        table.columns = [joint.join(parts) for parts in table.columns]
    elif rng.random() < 0.6:
        table = with_summaries(clean.T, clean.T, rng).T
    if layout == "long":
        table = table.rename_axis(index="Consumer", columns="Product").stack().rename("Liking").reset_index()
        table = table.dropna().sample(frac=1, random_state=0).set_index("Consumer")
    for name in rng.choice(list(QUESTIONS), rng.integers(3), replace=False):
        table.insert(rng.integers(table.shape[1] + 1), name, QUESTIONS[name](rng, len(table)))
    if layout in ("wide", "turned") and rng.random() < 0.5:
        table = with_summaries(table, clean, rng)
    table = table.T.rename_axis("Product") if layout == "turned" else table.rename_axis("Consumer")
    return rng.choice(["", "Bread study\n\n", "Study:,Bread\nDate:,May\n"]) + table.to_csv()


def triples(ratings):
    return set(zip(ratings["assessor"], ratings["product"], ratings["rating"], strict=True))


def outcome(seed, path):
    rng = np.random.default_rng(seed)
    clean = clean_table(rng)
    path.write_text(decorated(clean, rng), encoding="utf-8")
    right = {(*key, value) for key, value in clean.stack().dropna().items()}
    try:
        return "read" if triples(panelsim.read_ratings(path)) == right else "misread"
    except panelsim.InputError:
        return "settled" if leads_to(right, path, {}) else "dead end"


def leads_to(right, path, options, depth=3):
    try:
        return triples(panelsim.read_ratings(path, **options)) == right
    except Question as question:
        choices = [choice for choice in question.choices if depth and not choice.fill_in]
        return any(leads_to(right, path, choice.added_to(options), depth - 1) for choice in choices)
    except panelsim.InputError:
        return False


@pytest.mark.parametrize("first", [0, 100])
def test_the_same_ratings_or_a_question_whose_answer_gives_them(first, tmp_path):
    outcomes = {seed: outcome(seed, tmp_path / "r.csv") for seed in range(first, first + 100)}
    assert {seed: each for seed, each in outcomes.items() if each in ("misread", "dead end")} == {}
    assert list(outcomes.values()).count("read") > 50


@pytest.mark.parametrize("scale", [(0, 1), (1, 3), (0, 4), (1, 5), (-4, 4)])
def test_products_that_people_agree_on_are_not_taken_for_summaries(scale):
    """On a short scale, one product's ratings are often the median or the rounded mean of some others'."""
    rng = np.random.default_rng(0)
    for _ in range(15):
        liking = rng.normal(0.58, 0.1, 6) + rng.normal(0, 0.1, (60, 1)) + rng.normal(0, 0.07, (60, 6))
        marks = (scale[0] + np.ptp(scale) * liking.clip(0, 1)).round()
        table = pd.DataFrame(marks, columns=list("ABCDEF")).rename_axis("Consumer")
        assert len(panelsim.read_ratings(table, scale=scale)) == 360
