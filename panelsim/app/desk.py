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
        # They go when another study's ratings come, which their numbered products and codes might fit.
        self.companions: list[Slot] = []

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
    def __init__(self, folder: Path, keep_in: Path, workers: Workers) -> None:
        self.folder, self.keep_in = folder, keep_in
        self.jobs = Jobs(folder / "jobs", workers)
        self.typed: dict[str, Any] = {}  # each field's latest value, which a new tab starts from
        self.labels: dict[str, str] = {}  # of the fields that take numbers
        self.slots: dict[str, Slot] = {}  # by a name that begins with its screen's, as "plan_pilot"
        self.shelves: dict[str, Shelf] = defaultdict(Shelf)
        self.watched = 1, 0  # the serving and the booth that were last on show

    def run(self, screen: str, request: Request) -> None:
        shelf, job = self.shelves[screen], self.jobs.of(request)
        if job.state() in ("failed", "cancelled"):
            job.start()
        worth_keeping = tuple(each for each in shelf.jobs() if each.state() != "failed")
        shelf.jobs.set(worth_keeping if job in worth_keeping else (*worth_keeping, job))
        shelf.shown.set(job)

    def give(self, slot: str, name: str, path: Path) -> None:
        file = File(safe_name(name, self._names_beside(slot)), path)
        for companion in self.slots[slot].companions:
            if (studies := self._used_with(companion)) and file.name not in studies:
                note = f"{companion.name} went with other ratings. Give it again if it fits these too."
                companion.clear()
                companion.refusal.set(note)
        self.slots[slot].put(file)

    def _used_with(self, companion: Slot) -> set[str]:
        """The names of those ratings, which come first among a request's files."""
        return {
            job.request.files[0].name
            for job in self.jobs.by_id.values()
            if set(companion.files()) & set(job.request.files)
            and (not job.request.is_quick or bool(getattr(job.outcome, "read_as", "")))
        }

    def files_in(self, *slots: str) -> tuple[File, ...]:
        return tuple(file for name in slots for file in self.slots[name].files())

    def _names_beside(self, slot: str) -> list[str]:
        """Those of the files in the screen's other slots. Files that a scenario names keep theirs."""
        if self.slots[slot].takes_several:
            return []
        others = [name for name in self.slots if name != slot and name.split("_")[0] == slot.split("_")[0]]
        return [file.name for file in self.files_in(*others)]
