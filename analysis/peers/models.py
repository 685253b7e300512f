"""Formulas for a whole panel, beside Operon run on each assessor alone."""

from pyoperon.sklearn import SymbolicRegressor

import panelsim
from analysis.shared import Race, cpu_seconds, yardstick

TIMED_ASSESSORS = 60


def operon():
    """With the paper's population and generations, and its operators as near as Operon has them."""
    symbols = "add,sub,mul,div,sin,cos,constant,variable"
    return SymbolicRegressor(allowed_symbols=symbols, population_size=500, generations=40, n_threads=1)


def measure() -> list[Race]:
    study = yardstick().surfaces_study()
    ratings, products = study["ratings"], study["products"]
    people = ratings["assessor"].unique()
    some = ratings[ratings["assessor"].isin(people[:TIMED_ASSESSORS])]
    ours = cpu_seconds(lambda: panelsim.fit_models(ratings, products).formulas)
    peer = cpu_seconds(lambda: panelsim.fit_models(some, products, engine=operon()), repeats=1)
    name = f"Operon, scaled up from {TIMED_ASSESSORS} assessors"
    return [Race("model, 420 × 12 of 40", ours, name, peer * len(people) / TIMED_ASSESSORS)]
