"""The `[design]` table: who gets which product, and when."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated, Literal, Self

import pandas as pd
from pydantic import Field, PrivateAttr

from panelsim.designs.counting import NOTHING
from panelsim.designs.design import Design
from panelsim.designs.kinds.table import KINDS
from panelsim.designs.make import make_design
from panelsim.designs.request import check_connectable, check_sizes, is_extra_warm_up
from panelsim.maps.recipes import Recipes
from panelsim.runtime.errors import InputError
from panelsim.runtime.frozen import freeze
from panelsim.scenario.keys import Count, Name, Table, require_among

MOST_WAVES = 20


class DesignTable(Table):
    kind: Literal[*KINDS] = "balanced"  # type: ignore[valid-type]
    per_assessor: Count = 0
    sessions: Count = 1
    replicates: Count = 1
    waves: Annotated[Count, Field(le=MOST_WAVES)] = 1
    warm_up: Name | None = None
    reference: Name | None = None
    profile: Path | None = None
    file: Path | None = None
    sheet: Name | None = None

    # What the files held travels with the scenario, to other processes and machines too.
    _own: Design | None = PrivateAttr(None)
    _profile: dict[str, list[object]] | None = PrivateAttr(None)

    def completed(self, recipes: Recipes, assessors: int, seed: int) -> Self:
        """With its files read, and checked against the products and the panel's size (0 if not stated)."""
        design = self.filled(per_assessor=len(recipes.products))
        require_among(filter(None, [self.reference]), recipes.products, "design.reference", "product")
        is_extra_warm_up(self.warm_up, recipes.products)
        if self.profile is not None:
            from panelsim.reading.profile import read_profile  # slow to import

            design._profile = read_profile(self.profile, rated=recipes.products).to_dict("list")
        if self.file is not None:
            return design._with_file(self.file, recipes, assessors, seed)
        if not assessors:
            raise InputError("panel.assessors is missing. Add it under [panel], as in assessors = 120.")
        if self.waves > assessors:
            raise InputError(f"design.waves is {self.waves}, for {assessors} assessors. Use fewer waves.")
        if self.needs_profile and self.profile is None and not recipes.ingredients:
            raise InputError(
                f"design.kind is {self.kind}, which needs recipes or design.profile. Add either."
            )
        try:
            check_sizes(
                len(recipes.products),
                design.per_assessor,
                assessors,
                self.sessions,
                self.replicates,
                self.kind,
            )
            check_connectable(len(recipes.products), design.per_assessor, self.wave_sizes(assessors)[0])
        except InputError as error:
            sizes = f"design.per_assessor = {design.per_assessor}, panel.assessors = {assessors}"
            sizes += "".join(
                f", design.{key} = {getattr(self, key)}"
                for key in self.states("sessions", "replicates", "waves")
            )
            wave = " Assessors are counted for the first wave alone." if self.waves > 1 else ""
            raise InputError(f"These sizes cannot work: {sizes}. {error}{wave}") from None
        return design

    @property
    def needs_profile(self) -> bool:
        return KINDS[self.kind].needs_profile

    @property
    def redrawn(self) -> bool:
        """Whether every study has a design of its own."""
        return KINDS[self.kind].redrawn or self.waves > 1

    def wave_sizes(self, assessors: int) -> list[int]:
        """As equal as can be, with any larger ones first."""
        return [len(range(wave, assessors, self.waves)) for wave in range(self.waves)]

    @property
    def own(self) -> Design | None:
        """The design that `file` holds."""
        return self._own

    def _with_file(self, file: Path, recipes: Recipes, assessors: int, seed: int) -> Self:
        from panelsim.designs.own import read_design  # slow to import

        for key in self.states("kind", "replicates", "warm_up", "waves"):
            raise InputError(f"design.file already settles design.{key}. Remove one of the two.")
        profile = None if self._profile is None else pd.DataFrame(self._profile)
        own = read_design(
            file, recipes.products, sheet=self.sheet, profile=profile, reference=self.reference, seed=seed
        )
        each = int(((own.order != NOTHING) & (own.repeat == 0) & own.scored).sum(axis=1).max())
        sizes = {"per_assessor": each, "sessions": int(own.session.max())}
        stated = {f"design.{key}": (getattr(self, key), sizes[key]) for key in self.states(*sizes)}
        stated["panel.assessors"] = (assessors or len(own.order), len(own.order))
        for key, (typed, found) in stated.items():
            if typed != found:
                raise InputError(
                    f"{key} is {typed}, but {file.name} has {found}. Remove {key}, or correct it."
                )
        design = self.resolved(**sizes)
        design._own = own
        return design


def design_of(design: DesignTable, recipes: Recipes, assessors: int, seed: int, study_seed: int) -> Design:
    if not KINDS[design.kind].redrawn:
        made = design.own or _made(design, recipes, assessors, seed)
    else:  # random blocks are quick to draw and differ in every run, so keeping them would only cost memory
        made = _made.__wrapped__(design, recipes, assessors, study_seed)
    freeze(made.order, made.session, made.position, made.repeat, made.distance)
    return made


@lru_cache(maxsize=16)
def _made(design: DesignTable, recipes: Recipes, assessors: int, seed: int) -> Design:
    profile = None if design._profile is None else pd.DataFrame(design._profile)
    if profile is None and design.needs_profile:
        profile = recipes.table()
    settings = design.model_dump(include={"kind", "sessions", "replicates", "warm_up", "reference"})
    return make_design(
        recipes.products, design.per_assessor, assessors, profile=profile, seed=seed, **settings
    )
