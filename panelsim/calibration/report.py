"""The report on a calibration."""

from functools import partial
from pathlib import Path

from panelsim.calibration.calibrate import Calibration
from panelsim.panel.plots import plot_tastes
from panelsim.report.findings import Findings, Section

_METHOD = (
    "Segments and shared patterns of taste come from the default segmentation. Product and segment means "
    "were drawn together until their spread was what is left beyond sampling noise. The other settings were "
    "then moved until a large simulated panel, rounded to the same scale, showed the study's statistics. A "
    "value that the study measured too loosely stays at its default unless the study clearly contradicts it."
)


def findings(calibration: Calibration) -> Findings:
    pilot = calibration.settings.pilot
    sections = [
        Section("How the scale is used", figure=calibration.plot()),
        Section(
            "The study beside a simulated panel",
            "The simulated product SD is meant to be the smaller, since the study's includes sampling noise. "
            "A statistic whose setting stayed at its default need not match.",
            table=calibration.fit,
        ),
        Section("How people rate", table=calibration.behaviour),
        Section(
            "What people like",
            figure=plot_tastes(pilot.names, calibration.scenario.segment_means, pilot.shares),
        ),
    ]
    texts = {"scenario.toml": calibration.text, "find_segments.toml": calibration.segments_text}
    files = {
        name: partial(Path.write_text, data=text, encoding="utf-8") for name, text in texts.items() if text
    }
    return Findings.of(calibration, "Calibrated scenario", sections, [_METHOD], files)
