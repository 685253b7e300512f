"""The result of `analyse`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from panelsim.comparison.compare import Comparison
from panelsim.decision import sentences
from panelsim.lines.launch import Launch
from panelsim.report.result import Result
from panelsim.segmentation.result import Segmentation

if TYPE_CHECKING:
    from panelsim.modelling.result import Models


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Result):
    comparison: Comparison
    segmentation: Segmentation | None
    launch: Launch | None
    models: Models | None
    left_out: dict[str, str]  # the reason for each of segment, launch and model that is missing

    @property
    def _parts(self) -> list[Result]:
        return [part for part in (self.launch, self.comparison, self.segmentation, self.models) if part]

    def answer(self) -> list[str]:
        return [
            *sentences.decision(self.launch, self.comparison),
            *(sentences.for_whom_and_why(self.segmentation) if self.segmentation else []),
            *(self.models.answer()[:1] if self.models else []),
            *sentences.on_left_out(self.left_out),
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table for part in self._parts for name, table in part.tables().items()}

    def summary(self) -> dict[str, Any]:
        figures = {name: value for part in self._parts for name, value in part.summary().items()}
        return figures | {"parts_left_out": self.left_out}
