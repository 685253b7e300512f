"""The `[products]` table: what is tasted."""

from collections import Counter
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, Tag

from panelsim.designs.request import product_names
from panelsim.files.words import quoted
from panelsim.maps.recipes import Recipes, factorial, mixtures, space_filling, usual_ranges
from panelsim.maps.responses import Array
from panelsim.runtime.errors import InputError
from panelsim.runtime.frozen import FrozenDict
from panelsim.runtime.limits import MAX_INGREDIENTS, MAX_PRODUCTS
from panelsim.scenario.keys import (
    LIST,
    ONE,
    Count,
    Name,
    Number,
    Positive,
    Table,
    forms,
    in_order,
    require_among,
)

USUAL_INGREDIENTS = 4


class Products(Table):
    count: Annotated[Count, Field(ge=2, le=MAX_PRODUCTS)] = 0
    names: Annotated[tuple[Name, ...], Field(min_length=2, max_length=MAX_PRODUCTS)] = ()
    ingredients: Annotated[
        Annotated[int, Field(strict=True, ge=0, le=MAX_INGREDIENTS), Tag(ONE)]
        | Annotated[tuple[Name, ...], Field(max_length=MAX_INGREDIENTS), Tag(LIST)],
        forms("a count or a list of names"),
    ] = USUAL_INGREDIENTS
    file: Path | None = None
    sheet: Name | None = None
    amounts: (
        Annotated[tuple[tuple[Number, ...], ...], Field(min_length=2, max_length=MAX_PRODUCTS)] | None
    ) = None
    plan: Literal["space-filling", "factorial"] = "space-filling"
    levels: Annotated[Count, Field(ge=2, le=MAX_PRODUCTS)] = 2
    ranges: dict[str, tuple[Number, Number]] = Field(default_factory=FrozenDict)
    total: Positive | None = None

    @property
    def ingredient_names(self) -> tuple[str, ...]:
        if isinstance(self.ingredients, int):
            return tuple(f"k{number}" for number in range(1, self.ingredients + 1))
        return self.ingredients

    def completed(self, need_recipes: bool) -> Self:
        """With the file read, and the count, the names and the ingredients all stated."""
        own = self.states("file", "amounts")
        if len(own) > 1 or (own and self.states("plan", "levels", "total")):
            clash = self.states("file", "amounts", "plan", "levels", "total")
            raise InputError(f"products.{clash[0]} already gives the recipes. Remove products.{clash[1]}.")
        if self.file is not None:
            products = self._with_file(self.file)
        elif self.amounts is not None:
            products = self.filled(ingredients=len(self.amounts[0]))
        else:
            products = self.filled(ingredients=tuple(self.ranges) or USUAL_INGREDIENTS * need_recipes)
        count = products._settled_count()
        products = products.resolved(count=count, names=products.names or product_names(count))
        products._check_names()
        if products.amounts is None:
            products._check_plan()
        for row in products.amounts or ():
            in_order(row, products.ingredient_names, "A row of products.amounts", "ingredient")
        return products

    def _with_file(self, file: Path) -> Self:
        from panelsim.reading.products import read_product_table  # slow to import

        table = read_product_table(file, sheet=self.sheet).set_index("product")
        if self.states("ingredients") and isinstance(self.ingredients, tuple):
            require_among(self.ingredients, list(table), "products.ingredients", f"column of {file.name}")
            table = table[list(self.ingredients)]
        elif self.states("ingredients") and self.ingredients != table.shape[1]:
            raise InputError(
                f"products.ingredients is {self.ingredients}, but {file.name} has {table.shape[1]}. "
                "Remove that key, or list the columns to use."
            )
        if not 2 <= len(table) <= MAX_PRODUCTS or table.shape[1] > MAX_INGREDIENTS:
            raise InputError(
                f"products.file has {len(table):,} recipes of {table.shape[1]:,} ingredients. "
                f"Give 2 to {MAX_PRODUCTS:,} recipes of at most {MAX_INGREDIENTS} ingredients."
            )
        names = self.names if self.states("names") else ()
        if table.index[0] != "row 1":
            require_among(names, list(table.index), "products.names", f"product in {file.name}")
            table = table.loc[list(names or table.index)]
            names = tuple(table.index)
        amounts = tuple(map(tuple, table.to_numpy().tolist()))
        return self.resolved(names=names, ingredients=tuple(table), amounts=amounts)

    def _settled_count(self) -> int:
        counts = {
            "products.count": self.count,
            "products.names": len(self.names),
            "products.file" if self.file else "products.amounts": len(self.amounts or ()),
            "the factorial plan": self.levels ** len(self.ingredient_names) * (self.plan == "factorial"),
        }
        stated = [(source, count) for source, count in counts.items() if count]
        if not stated:
            raise InputError("products.count is missing. Add it, as in count = 12, or give products.file.")
        (first, count), *others = stated
        for source, other in others:
            if other != count:
                raise InputError(
                    f"{first} gives {count:,} products, but {source} gives {other:,}. Make them agree."
                )
        if count > MAX_PRODUCTS:
            raise InputError(
                f"products.plan makes {count:,} products, more than the limit of {MAX_PRODUCTS:,}. "
                "Use fewer levels or ingredients, or a space-filling plan."
            )
        return count

    def _check_names(self) -> None:
        for key, names in (("names", self.names), ("ingredients", ("product", *self.ingredient_names))):
            name, times = Counter(names).most_common(1)[0]
            if times > 1:
                raise InputError(
                    f"products.{key} uses {quoted(name)}, which is taken. Give each its own name."
                )
        require_among(self.ranges, self.ingredient_names, "products.ranges", "ingredient")
        for name, (low, high) in self.ranges.items():
            if high <= low:
                raise InputError(
                    f"products.ranges.{name} must be [least, most], with the most above the least."
                )

    def _check_plan(self) -> None:
        if self.states("levels") and self.plan != "factorial":
            raise InputError(
                'products.levels belongs to a factorial plan. Add plan = "factorial", or remove it.'
            )
        if not self.ingredient_names and (needing := self.states("plan", "total")):
            raise InputError(f"products.{needing[0]} needs ingredients. Set products.ingredients.")
        if self.total is None:
            return
        if self.plan == "factorial":
            raise InputError("products.total cannot hold in a factorial plan. Remove one of the two.")
        least, most = self.planned_ranges().sum(axis=0)
        if not least < self.total < most or len(self.ingredient_names) < 2:
            raise InputError(
                f"products.total is {self.total:g}, but it takes at least 2 ingredients, and a total between "
                f"{least:g} and {most:g}. Change it, or products.ranges."
            )

    def planned_ranges(self) -> Array:
        usual = (0.0, self.total or 1.0)
        return np.reshape([self.ranges.get(name, usual) for name in self.ingredient_names], (-1, 2))


@lru_cache(maxsize=16)
def recipes_of(products: Products, seed: int) -> Recipes:
    names, ranges = products.ingredient_names, products.planned_ranges()
    rng = np.random.default_rng([seed, 1])
    if not names:
        amounts = np.empty((products.count, 0))
    elif products.amounts is not None:
        amounts = np.array(products.amounts)
        usual = zip(names, usual_ranges(amounts), strict=True)
        ranges = np.array([products.ranges.get(name, ends) for name, ends in usual])
        for name, column, (low, high) in zip(names, amounts.T, ranges, strict=True):
            if column.min() < low or column.max() > high:
                raise InputError(
                    f"products.ranges.{name} must hold every recipe. Widen it to at least "
                    f"[{column.min():g}, {column.max():g}]."
                )
    elif products.plan == "factorial":
        amounts = factorial(products.levels, ranges)
    elif products.total is not None:
        amounts = mixtures(products.count, ranges, products.total, rng)
    else:
        amounts = space_filling(products.count, ranges, rng)
    return Recipes(
        products.names, names, tuple(map(tuple, amounts.tolist())), tuple(map(tuple, ranges.tolist()))
    )
