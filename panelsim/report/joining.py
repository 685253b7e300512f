"""Several reports as the parts of one."""

from collections.abc import Iterable
from dataclasses import replace

from panelsim.report.findings import Findings, Section


def joined(whole: Findings, parts: Iterable[Findings | None]) -> Findings:
    """Each part opens with its own answer, less the sentences that the report has already said."""
    said = set(whole.answer)
    for part in filter(None, parts):
        news = "\n".join(sentence for sentence in part.answer if sentence not in said)
        said.update(part.answer)
        whole = replace(
            whole,
            sections=[*whole.sections, Section(part.title, news, opens_part=True), *part.sections],
            method=[*whole.method, *part.method],
            tables={**whole.tables, **part.tables},
            files={**whole.files, **part.files},
        )
    return whole
