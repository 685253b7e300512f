"""A wide table seen as lines of would-be products, whichever way it lies."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from panelsim.files.grid import BLANK, Codes
from panelsim.files.questions import Choice, Question, headings_listed, pasteable
from panelsim.files.words import quoted
from panelsim.reading.marks import NOTHING, Scores, read_scores
from panelsim.reading.options import ReadOptions
from panelsim.reading.series import Series
from panelsim.reading.tables import Table

ENOUGH_PEOPLE = 1_500  # to judge a line by
AT_EACH_END = 30  # where summaries stand

Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Block:
    table: Table
    options: ReadOptions
    people_down: bool
    label: int | None  # the column that names the rows
    lines: Indices  # the table's columns, or else its rows
    people: Indices  # the other way

    def cells(self, lines: Indices, people: Indices | slice) -> Codes:
        return (self.table.cells if self.people_down else self.table.cells.T)[lines][:, people]

    @cached_property
    def judged(self) -> Indices:
        """The people whose answers decide what a line is: all of them, unless there are very many."""
        if len(self.people) <= ENOUGH_PEOPLE:
            return self.people
        spread = np.random.default_rng(0).choice(self.people, ENOUGH_PEOPLE)
        firsts = (self.cells(self.lines, slice(None)) != BLANK).argmax(axis=1)
        ends = self.people[:AT_EACH_END], self.people[-AT_EACH_END:]
        return np.unique(np.concatenate([spread, *ends, firsts[np.isin(firsts, self.people, kind="table")]]))

    @cached_property
    def sample(self) -> Codes:
        cells = self.table.cells if self.people_down else self.table.cells.T
        return cells[np.ix_(self.lines, self.judged)]

    @cached_property
    def scores(self) -> Scores:
        return read_scores(self.table.texts, self.sample, self.options)

    def count(self, *kinds: int) -> Indices:
        return np.isin(self.scores.kinds, kinds).sum(axis=1)

    @property
    def filled(self) -> Indices:
        return len(self.judged) - self.count(NOTHING)

    @cached_property
    def names(self) -> list[str]:
        return self._names(self.lines, self.people_down)

    @cached_property
    def series(self) -> Series:
        return Series(self.names)

    @cached_property
    def peoples_names(self) -> list[str]:
        return self._names(self.judged, not self.people_down)

    @property
    def vouched_for(self) -> Mask:
        """The lines that the user says are products."""
        names = {pasteable(name) for name in self.options.is_product}
        return np.array(
            [pasteable(name) in names for name in self.names] if names else [False] * len(self.lines), bool
        )

    def _names(self, indices: Indices, are_columns: bool) -> list[str]:
        if are_columns:
            return [self.table.names[column] for column in indices]
        if self.label is None:
            return [""] * len(indices)
        return self.table.texts.take(self.table.cells[self.label, indices]).to_pylist()

    def without(self, unwanted: Mask, reason: str) -> Self:
        return self.without_lines(dict.fromkeys(np.flatnonzero(unwanted).tolist(), reason))

    def without_lines(self, reasons: Mapping[int, str]) -> Self:
        if not reasons:
            return self
        self._account(self.lines, reasons, self.people_down)
        kept = np.delete(np.arange(len(self.lines)), list(reasons))
        smaller = replace(self, lines=self.lines[kept])
        scores = Scores(self.scores.values[kept], self.scores.kinds[kept])
        vars(smaller).update(judged=self.judged, sample=self.sample[kept], scores=scores)  # already read
        return smaller

    def without_people(self, reasons: Mapping[int, str]) -> Self:
        """By their places among those judged."""
        if not reasons:
            return self
        self._account(self.judged, reasons, not self.people_down)
        return replace(self, people=self.people[~np.isin(self.people, self.judged[list(reasons)])])

    def _account(self, indices: Indices, reasons: Mapping[int, str], are_columns: bool) -> None:
        for reason in dict.fromkeys(reasons.values()):
            chosen = indices[sorted(place for place, why in reasons.items() if why == reason)]
            if are_columns:
                self.table.leave_out(chosen.tolist(), reason)
            else:
                labels = list(filter(None, self._names(chosen, False)))
                self.table.account.leave_rows(self.table.rows[chosen], reason, labels)

    def ask_whether_products(self, doubtful: Mask, why: str) -> Question:
        every = [name for name, doubt in zip(self.names, doubtful, strict=True) if doubt]
        names = list(dict.fromkeys(every))
        if len(names) < len(every):
            why += ". Where a heading comes once for each product, add the product to it, as in Rye - Liking"
        ignore = "ignore_column" if self.people_down else "ignore_row"
        choices = [
            Choice("that is no product" if len(names) == 1 else "none is a product", {ignore: names}),
            Choice("it is one" if len(names) == 1 else "all are", {"is_product": names}),
        ]
        for name in names if len(names) > 1 else ():
            choices.append(Choice(f"{quoted(name)} is no product", {ignore: [name]}))
            choices.append(Choice(f"{quoted(name)} is a product", {"is_product": [name]}))
        listing = " You can also name each product's column with --product-column." * self.people_down
        return Question(
            f"In {self.table.source}, {headings_listed(names, 40)} may not hold the liking of a product: "
            f"{why}.{listing}",
            choices,
            shown=2,
        )
