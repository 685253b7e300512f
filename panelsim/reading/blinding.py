"""Ratings that are marked with the codes on the cups, decoded with the design."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from panelsim.files.questions import Choice, Question
from panelsim.files.sources import Source
from panelsim.files.words import quoted
from panelsim.reading.columns import Roles
from panelsim.reading.crossing import crossing
from panelsim.reading.design.key import read_key
from panelsim.reading.design.servings import read_servings
from panelsim.reading.entries import Entries, Labels, sorted_naturally
from panelsim.reading.names import loosely, places_among
from panelsim.reading.tables import Table
from panelsim.runtime.errors import InputError

_BY_POSITION = re.compile(r"(?:position|serving|rating|liking|score)[\W_]*(\d{1,2})", re.IGNORECASE)
_FOR_NUMBERS = (
    " If 1 means whatever was served first, head the column Position, or a wide table's columns Rating 1, "
    "Rating 2 and so on. If 1 is the same product for everyone, give --design the study's key.csv."
)


@dataclass(frozen=True)
class Blinding:
    """A design's servings, or only its key, which has no assessors."""

    servings: pd.DataFrame

    @classmethod
    def read(cls, source: Source) -> Blinding:
        key = read_key(source)
        return cls(read_servings(source) if key is None else key)

    def with_code_column(self, table: Table, roles: Roles) -> Roles:
        """In a long table, the codes are the products. Where only the position is given, that is."""
        codes = {loosely(code) for code in self.servings.get("code", pd.Series()).unique()}
        found = [
            column
            for column in range(min(len(table.names), 200))
            if column not in roles.assessor
            and np.mean(
                [loosely(text) in codes for text in table.texts.take(table.cells[column, :50]).to_pylist()]
            )
            > 0.7
        ]
        if "assessor" in self.servings and roles.assessor and not (found or roles.product):
            free = [column for column in range(len(table.names)) if column not in roles.taken]
            if not crossing(table, [*roles.assessor, *roles.session], free):
                return replace(roles, product=roles.position)
        return replace(roles, product=(found[0],), rivals={}) if len(found) == 1 else roles

    def decode(self, entries: Entries, sessions: NDArray[np.integer] | None) -> Entries:
        """With the products' names and, where the design knows the assessors, their sittings and order."""
        by, marks = self._marks(entries)
        ours = pd.DataFrame({"mark": marks[entries.product.codes]})
        design = self.servings.assign(mark=self.servings[by].astype(str)).reset_index(drop=True)
        keys = ["mark"]
        if "assessor" in design and (people := self._people(entries, by)) is not None:
            ours["assessor"], keys = people[entries.assessor.codes], ["mark", "assessor"]
            design["assessor"] = design["assessor"].cat.codes
        if by == "product" and "position" in design and "assessor" in keys:
            design = design[design["position"] > 0]
        if sessions is not None and "session" in design and design.duplicated(keys).any():
            ours["session"], keys = sessions, [*keys, "session"]
        if (
            by == "product" and "assessor" in keys and design.duplicated(keys).any()
        ):  # replicates, in the order of the rows
            ours["again"], design["again"] = (each.groupby(keys).cumcount() for each in (ours, design))
            keys = [*keys, "again"]
        if design.groupby(keys)["product"].nunique().max() > 1:
            raise InputError(
                f"In {self._source} a {by} stands for several products, so the ratings need the same "
                "assessors or sessions as it has."
            )
        found = ours.merge(design.drop_duplicates(keys), how="left", on=keys, indicator=True)
        if (unserved := (found["_merge"] != "both").to_numpy()).any():
            entry = int(unserved.argmax())
            raise InputError(
                f"{entries.place(entry)} has assessor {quoted(entries.assessor.name(entry))} rating "
                f"{quoted(entries.product.name(entry))}, which {self._source} does not serve them. Correct "
                "it, or check that this is the study's design."
            )
        codes, names = pd.factorize(found["product"].astype(str))
        entries = replace(
            entries, product=sorted_naturally(Labels(codes.astype(np.int32), pa.array(list(names))))
        )
        entries.table.account.notes.append(f"Products were named by their {by} in {self._source}.")
        if "assessor" in keys:
            entries = replace(
                entries, session=found["session"].to_numpy(), position=found["position"].to_numpy()
            )
        warm_up = (found["position"] == 0).to_numpy() if "position" in found else np.zeros(len(found), bool)
        return entries.without(warm_up, "the warm-up")

    @property
    def _source(self) -> str:
        return self.servings.attrs["source"]

    def _marks(self, entries: Entries) -> tuple[str, NDArray[np.str_]]:
        """Which column of the design the products' labels come from, and each label as it stands there."""
        labels, best = entries.product.names.to_pylist(), list[str | None]()
        numbers = [re.findall(r"\d{3,}", label) for label in labels]
        positions = [found[1] if (found := _BY_POSITION.fullmatch(label)) else "" for label in labels]
        tries = [
            ("code", labels),
            ("product", labels),
            ("code", [each[0] if len(each) == 1 else "" for each in numbers]),
        ]
        tries += [("sample", labels), *[("position", positions)] * ("assessor" in self.servings)]
        if entries.roles.product and entries.roles.product == entries.roles.position:
            tries = [("position", labels)]
        for by, typed in tries:
            known = self.servings[by].astype(str).unique().tolist() if by in self.servings else []
            marks = [known[place] if place >= 0 else None for place in places_among(typed, known)]
            if None not in marks:
                return by, np.array(marks)
            best = max(best or marks, marks, key=lambda each: -each.count(None))
        if "assessor" in self.servings:
            self._people(entries, "code")  # which names the likelier cause: the design of one wave alone
        entry = int((entries.product.codes == best.index(None)).argmax())
        numbered = _FOR_NUMBERS * (set(best) == {None})
        raise InputError(
            f"{entries.place(entry)} rates {quoted(entries.product.name(entry))}, which is no code or "
            f"product in {self._source}. Correct it, or check that this is the study's design.{numbered}"
        )

    def _people(self, entries: Entries, by: str) -> NDArray[np.intp] | None:
        """Each assessor's place among the design's, who may be A1, A2 where the ratings say 1, 2."""
        ours, theirs = entries.assessor.names.to_pylist(), self.servings["assessor"].cat.categories.tolist()
        named = bool(entries.roles.assessor) or entries.layout == "products-in-rows"
        places = places_among(ours, theirs) if named else np.full(len(ours), -1)
        if named and places.max() < 0 and all(map(str.isdecimal, ours)):
            places = places_among(ours, [re.sub(r"^\D+", "", name) for name in theirs])
        if places.max() < 0 and by != "position":
            entries.table.account.notes.append(
                f"No assessor is named as in {self._source}, so it gives no order."
            )
            return None
        if places.min() < 0:
            strangers = [name for name, place in zip(ours, places, strict=True) if place < 0]
            columns = [entries.table.names[column] for column in entries.roles.assessor]
            leave = (
                {"where": [f"{columns[0]}!={name}" for name in strangers]}
                if len(columns) == 1 and columns[0]
                else {}
            )
            raise Question(
                f"Assessor {quoted(strangers[0])} of {entries.table.source} is not in {self._source}. "
                "Correct the name or, after several waves, give the design of them all.",
                [Choice("they are to be left out", leave)] if leave and len(strangers) <= 5 else [],
            )
        return places
