"""Files for a newcomer to try, made by simulating the bread example."""

from pathlib import Path

RATINGS, RECIPES = "example ratings.csv", "example recipes.csv"
BREADS = (
    "Baguette", "Brioche", "Ciabatta", "Focaccia", "Granary", "Multigrain",
    "Rye", "Seeded", "Sourdough", "Spelt", "White", "Wholemeal",
)  # fmt: skip
RANGES = {"salt": [1.0, 2.2], "sugar": [0, 6], "fat": [0, 8], "wholegrain": [0, 100]}


def write_example(assessors: int) -> None:
    from panelsim.files.writing import write_csv
    from panelsim.panel.study import simulate
    from panelsim.scenario.load import load_scenario

    values = {"products": {"names": BREADS, "ranges": RANGES}, "panel.assessors": assessors}
    study = simulate(load_scenario("bread").with_values(values))
    write_csv(study.tables()["responses"], Path(RATINGS))
    write_csv(study.products.round(2), Path(RECIPES))
