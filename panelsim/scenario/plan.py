"""The `[plan]` and `[analysis]` tables: which studies to compare, and how each is analysed."""

from typing import Any

from pydantic import Field

from panelsim.scenario.keys import Count, Table


class Plan(Table):
    replicates: Count = 200
    vary: dict[str, tuple[Any, ...]] = Field(default_factory=dict)


class Analysis(Table):
    pass
