"""Everything that the user has given and made. All tabs share it."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from shiny import reactive

from panelsim.app.folder import File, safe_name
from panelsim.app.jobs import Job, Jobs, Request, shared
from panelsim.app.workers import Workers
from panelsim.files.questions import Choice


class Slot:
    """A place to drop a file, with the user's answers to the reader's questions about it."""

    def __init__(self, takes_several: bool) -> None:
        self.takes_several = takes_several
        self.files = shared(tuple[File, ...]())
        self.answers = shared(tuple[Choice, ...]())
        self.refusal = shared("")

    def put(self, file: File) -> None:
        kept = [each for each in self.files() if self.takes_several and each.name != file.name]
        self.clear()
        self.files.set((*kept, file))

    def clear(self) -> None:
        self.files.set(())
        self.answers.set(())
        self.refusal.set("")

    @property
    def name(self) -> str | None:
        return self.files()[0].name if self.files() else None


class Shelf:
    """One screen's results, and the one that is on show."""

    def __init__(self) -> None:
        self.jobs = shared(tuple[Job, ...]())
        self.shown: reactive.Value[Job | None] = shared(None)


class Desk:
    def __init__(self, folder: Path, workers: Workers) -> None:
        self.folder = folder
        self.jobs = Jobs(folder / "jobs", workers)
        self.typed: dict[str, Any] = {}  # each field's latest value, which a new tab starts from
        self.slots: dict[str, Slot] = {}  # by a name that begins with its screen's, as "plan_pilot"
        self.shelves: dict[str, Shelf] = defaultdict(Shelf)
        self.watched = 1, 0  # the serving and the booth that were last on show

    def run(self, screen: str, request: Request) -> None:
        shelf, job = self.shelves[screen], self.jobs.of(request)
        if job.state() in ("failed", "cancelled"):
            job.start()
        if job not in shelf.jobs():
            shelf.jobs.set((*shelf.jobs(), job))
        shelf.shown.set(job)

    def give(self, slot: str, name: str, path: Path) -> None:
        file = File(safe_name(name, self._names_beside(slot)), path)
        if slot == "analyse_ratings":
            self._put_away_other_studies(file.name)
        self.slots[slot].put(file)

    def _put_away_other_studies(self, ratings: str) -> None:
        """Numbered products, assessors and codes would let another study's files fit these ratings."""
        analysed = [job.request.files for job in self.shelves["analyse"].jobs()]
        for name, slot in self.slots.items():
            went_with = {files[0].name for files in analysed if set(slot.files()) & set(files)}
            if name.startswith("analyse_") and went_with and ratings not in went_with:
                slot.clear()

    def files_in(self, *slots: str) -> tuple[File, ...]:
        return tuple(file for name in slots for file in self.slots[name].files())

    def _names_beside(self, slot: str) -> list[str]:
        """Those of the files in the screen's other slots. Files that a scenario names keep theirs."""
        if self.slots[slot].takes_several:
            return []
        others = [name for name in self.slots if name != slot and name.split("_")[0] == slot.split("_")[0]]
        return [file.name for file in self.files_in(*others)]
