"""What a recipe has to keep to: least and greatest amounts, and a ceiling on its cost."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from panelsim.files.words import listed, quoted
from panelsim.modelling.engine import Array
from panelsim.modelling.recipes import match_labels
from panelsim.reading.products import read_product_table
from panelsim.runtime.errors import InputError

type Amounts = Mapping[str, float] | pd.Series
type Costs = Amounts | pd.DataFrame | Path | str
SLACK = 1e-9


@dataclass(frozen=True)
class Limits:
    """A recipe keeps to them if `rules @ recipe <= bounds`. Each rule's span over the tested recipes is 1."""

    rules: Array
    bounds: Array
    costs: Array | None  # of a unit of each ingredient
    inside: Array  # the shares of the tested recipes in a blend that keeps well within them

    def excess(self, levels: Array) -> Array:
        """Recipes by rules."""
        return levels @ self.rules.T - self.bounds

    def allow(self, recipe: Array) -> bool:
        return bool((self.excess(recipe) <= SLACK).all())


def limits_of(
    levels: Array, names: pd.Index, at_least: Amounts | None, at_most: Amounts | None, costs: Costs | None,
    max_cost: float | None,
) -> Limits:  # fmt: skip
    """Raises if no blend of the tested `levels` can keep to them."""
    prices = None if costs is None else _prices(costs, names)
    rules = [
        (sign * np.eye(len(names))[place], sign * amount, f"amount of {quoted(names[place])}")
        for sign, amounts in ((-1, at_least), (1, at_most))
        for place, amount in _by_place({} if amounts is None else amounts, names, "limit").items()
    ]
    if max_cost is not None:
        if prices is None:
            raise InputError("A ceiling on cost needs the cost of each ingredient: give costs as well.")
        rules.append((prices, _number(max_cost, "The ceiling on cost"), "cost"))
    for rule, bound, what in rules:
        if (least := (levels @ rule).min()) > bound + SLACK:
            sign, end = (1, "lowest") if rule.max() > 0 else (-1, "highest")
            raise InputError(
                f"The {end} {what} in a tested recipe is {sign * least:g}, so the ratings say nothing about "
                f"a limit of {sign * bound:g}. Loosen it, or test such recipes."
            )
    matrix = np.array([rule for rule, _, _ in rules]).reshape(len(rules), len(names))
    spans = np.ptp(levels @ matrix.T, axis=0)
    matrix, bounds = (
        matrix[spans > 0] / spans[spans > 0, None],
        np.array([rule[1] for rule in rules])[spans > 0],
    )
    bounds = bounds / spans[spans > 0]
    return Limits(matrix, bounds, prices, _inside(levels @ matrix.T - bounds))


def _inside(excess: Array) -> Array:
    """The blend whose worst excess is least, by linear programming."""
    count, rules = excess.shape
    if not rules:
        return np.full(count, 1 / count)
    from scipy.optimize import linprog

    worst, shares = np.eye(count + 1)[-1], [(0, 1)] * count + [(None, None)]
    best = linprog(
        worst, np.column_stack([excess.T, -np.ones(rules)]), np.zeros(rules), [1 - worst], [1], shares
    )
    if not best.success or best.fun > SLACK:
        raise InputError(
            "No blend of the tested recipes keeps to all the limits. Loosen one, or test such recipes."
        )
    return np.asarray(best.x[:-1], float).clip(0)


def _prices(costs: Costs, names: pd.Index) -> Array:
    if isinstance(costs, pd.DataFrame | Path | str):
        table = read_product_table(costs, "cost").set_index("product")
        if 1 not in table.shape:
            raise InputError("The costs must have two columns: each ingredient's name, and its cost a unit.")
        costs = table.iloc[:, 0] if table.shape[1] == 1 else table.iloc[0]
    prices = _by_place(costs, names, "cost", others_allowed=True)
    if missing := [name for place, name in enumerate(names) if place not in prices]:
        raise InputError(
            f"There is no cost for {listed(missing)}. Give every ingredient one, 0 if it is free."
        )
    return np.array([prices[place] for place in range(len(names))])


def _by_place(amounts: Amounts, names: pd.Index, what: str, others_allowed: bool = False) -> dict[int, float]:
    if not isinstance(amounts, Mapping | pd.Series):
        raise InputError(f"Give each {what} by its ingredient's name, as in {{{names[0]!r}: 1.3}}.")
    given = dict(amounts.items())
    places = match_labels(pd.Index(list(given), dtype=object), names)
    if not others_allowed and (unknown := [name for name, at in zip(given, places, strict=True) if at < 0]):
        raise InputError(f"The recipes have no {listed(unknown)} to limit. They have {listed(names)}.")
    pairs = zip(places.tolist(), given.items(), strict=True)
    return {
        place: _number(amount, f"The {what} of {quoted(name)}")
        for place, (name, amount) in pairs
        if place >= 0
    }


def _number(value: Any, what: str) -> float:
    number = pd.to_numeric(str(value), errors="coerce")
    if not np.isfinite(number):
        raise InputError(f"{what} must be a number such as 1.3, not {quoted(value)}.")
    return float(number)
