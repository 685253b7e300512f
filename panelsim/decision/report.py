"""One report on a real study: the decision, then each analysis behind it."""

from panelsim.comparison import report as comparison
from panelsim.decision.result import Analysis
from panelsim.lines import report as lines
from panelsim.report.findings import Findings
from panelsim.report.joining import joined
from panelsim.segmentation import report as segments


def findings(found: Analysis) -> Findings:
    parts = [
        lines.findings(found.launch) if found.launch else None,
        comparison.findings(found.comparison),
        segments.findings(found.segmentation) if found.segmentation else None,
    ]
    if found.models:
        from panelsim.modelling import report as models

        parts.append(models.findings(found.models))
    return joined(Findings.of(found, "The decision", [], []), parts)
