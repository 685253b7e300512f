"""The validated, frozen description of a study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, ValidationError, model_validator

from panelsim.designs.design import Design
from panelsim.files.words import quoted
from panelsim.maps.population import Population
from panelsim.maps.recipes import Recipes
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_CELLS, check_limit
from panelsim.scenario.ballot import Ballot, Protocol
from panelsim.scenario.behaviour import Behaviour
from panelsim.scenario.design_table import DesignTable, design_of
from panelsim.scenario.keys import Table, explain, typed
from panelsim.scenario.panel_table import PanelTable
from panelsim.scenario.plan import Analysis, Pilot, Plan
from panelsim.scenario.products import Products, recipes_of
from panelsim.scenario.recruiting import population_of
from panelsim.scenario.scale import ResponseScale
from panelsim.scenario.underlying import underlying

FILE_KEYS = ("products.file", "design.file", "design.profile")

_TABLES: dict[str, Any] = {
    "panel.behaviour": Behaviour, "scale": ResponseScale, "design": DesignTable, "panel": PanelTable,
    "products": Products,
}  # fmt: skip
_HOMES = {key: f"under [{name}]" for name, table in _TABLES.items() for key in table.model_fields}
_HOMES["seed"] = "to the top of the file, above the first [table]"


class Scenario(Table):
    """Made from the tables of a scenario file, as dicts. Every default is filled in."""

    seed: Annotated[int, Field(strict=True, ge=0)] = 0
    products: Products = Products()
    panel: PanelTable = PanelTable()
    scale: ResponseScale = ResponseScale()
    design: DesignTable = DesignTable()
    pilot: Pilot | None = None
    plan: Plan = Plan()
    analysis: Analysis = Analysis()

    def __init__(self, /, **tables: Any) -> None:
        try:
            super().__init__(**typed(tables))
        except ValidationError as error:
            raise InputError(explain(error, _HOMES)) from None

    @model_validator(mode="after")
    def _resolve(self) -> Self:
        panel = self.panel.on_scale(self.scale)
        products = self.products.completed(panel.needs_recipes)
        recipes = recipes_of(products, self.seed)
        design = self.design.completed(recipes, panel.assessors, self.seed)
        if design.own is not None:
            panel = panel.resolved(assessors=len(design.own.order))
        check_limit(panel.assessors * products.count, MAX_CELLS, "pairs of assessor and product")
        vars(self).update(products=products, panel=panel, design=design)
        return self

    def with_values(self, values: Mapping[str, Any]) -> Scenario:
        """A checked copy with other values for dotted keys, such as `{"panel.assessors": 100}`.

        A number in a key picks a list's entry, from 1. None returns a key to its default.
        """
        tables = typed(self)
        for key, value in values.items():
            _assign(tables, key, typed(value))
        return Scenario(**tables)

    def without_segments(self) -> Scenario:
        """A copy with one bell-shaped population, with the same product means, variances and correlations."""
        population, scale = self.population, self.scale
        everyone = {
            "liking": (scale.middle + scale.unit * population.shares @ population.means).clip(
                scale.low, scale.high
            ),
            "personal": 0.0,
            "loadings": population.normal_loadings() * scale.unit,
        }
        panel = {"assessors": self.panel.assessors, "segments": [everyone], "behaviour": self.panel.behaviour}
        return self.with_values(
            {"panel": panel | {"on_ballot": False}, "products.ingredients": self.products.ingredients}
        )

    def settings(self) -> dict[str, Any]:
        """Every value, defaults and recipes from a file included, ready for JSON."""
        return self.model_dump(mode="json", by_alias=True)

    @property
    def files(self) -> list[Path]:
        """The other files that this scenario reads."""
        return [file for file in (self.products.file, self.design.file, self.design.profile) if file]

    @property
    def recipes(self) -> Recipes:
        return recipes_of(self.products, self.seed)

    @property
    def population(self) -> Population:
        """The segments and their tastes, on the maps' scale of −4 to 4."""
        return population_of(self.underlying, self.recipes, self.scale, self.seed)

    @property
    def ballot(self) -> Ballot:
        """How liking becomes marks in this study."""
        return Ballot(self.panel.behaviour, self.scale, Protocol.of(self.design, self.products.count))

    @property
    def stated_ballot(self) -> Ballot:
        """The same, in the study that the panel's numbers describe."""
        if self.panel.sitting is None:
            return self.ballot
        return Ballot(self.panel.behaviour, self.scale, Protocol(self.products.count, (self.panel.sitting,)))

    @property
    def underlying(self) -> PanelTable:
        """The panel's numbers as liking that is felt, before it is marked."""
        return underlying(self.panel, self.recipes, self.stated_ballot, self.seed)

    @property
    def segment_means(self) -> NDArray[np.float64]:
        """Segments by products: the expected mark on the ballot, in the whole population."""
        if self.panel.follows_the_paper:
            return self.scale.middle + self.scale.unit * self.population.means
        return self.ballot.means(self.population)

    def as_marked(
        self, liking: NDArray[np.float64], level: NDArray[np.float64] | None = None
    ) -> NDArray[np.float64]:
        """People's true liking as users read it. The arguments are those of `Ballot.marks`."""
        return (
            liking + self.scale.middle if self.panel.follows_the_paper else self.ballot.marks(liking, level)
        )

    @property
    def product_means(self) -> NDArray[np.float64]:
        """Each product's expected mark on the ballot, in the whole population."""
        return self.population.shares @ self.segment_means

    def serving_plan(self, seed: int | None = None, assessors: int | None = None) -> Design:
        """The design as if in one wave, for the panel or for so many `assessors`.

        Only random blocks depend on `seed`, since every real study would draw its own.
        """
        count = assessors or self.panel.assessors
        return design_of(self.design, self.recipes, count, self.seed, self.seed if seed is None else seed)


def _assign(tables: dict[str, Any], key: str, value: Any) -> None:
    *path, last = str(key).split(".")
    inside: Any = tables
    for part in path:
        inside = (
            inside.setdefault(part, {}) if isinstance(inside, dict) else inside[_entry(inside, part, key)]
        )
    if not isinstance(inside, dict):
        inside[_entry(inside, last, key)] = value
    elif value is None:
        inside.pop(last, None)
    else:
        inside[last] = value


def _entry(entries: Any, part: str, key: str) -> int:
    if not (isinstance(entries, list) and part.isdecimal() and 1 <= int(part) <= len(entries)):
        raise InputError(
            f"There is no key {quoted(key)}: the value has no part {quoted(part)}. "
            "Set the value as a whole, or count a list's entries from 1."
        )
    return int(part) - 1
