"""The report on the benchmark."""

from functools import partial
from pathlib import Path

from panelsim.benchmarking.benchmark import Benchmark
from panelsim.benchmarking.plots import plot_generations
from panelsim.files.writing import write_csv
from panelsim.report.findings import Findings, Section

_METHOD = [
    "As in section 4 of Noel et al., one assessor with a known map of 7 ingredients rates random recipes in "
    "one sitting. An engine is fitted to the ratings and tested on the true liking of 3,000 other recipes. "
    "Evolution has 39 generations after the first, and gplearn has a population of 500. Maps 1 to 3 are "
    "reconstructions, since the paper does not give their coefficients.",
    "panel sees the ratings as they are. panel-blind first takes out any drift that it can see in them. "
    "panel-told is given the distortion's parameters, undoes them and gives tired samples less weight.",
]


def findings(result: Benchmark, export: bool = False) -> Findings:
    floor = "The dashed line is a constant prediction that knows the truth's"
    sections = [
        Section("Accuracy", f"The share of recipes within one point. {floor} median.", result.plot()),
        Section("Error", f"Lower is better. {floor} mean.", result.plot("rmse")),
    ]
    for engine, generations in result.generations.groupby("engine", sort=False):
        text = "Mean accuracy of the best model so far."
        sections.append(Section(f"{engine} by generation", text, plot_generations(generations, result.table)))
    files = {"datasets": partial(_write_datasets, result)} if export else None
    return Findings.of(result, "The benchmark of Noel et al.", sections, _METHOD, files)


def _write_datasets(result: Benchmark, folder: Path) -> None:
    folder.mkdir()
    for name, table in result.datasets().items():
        write_csv(table, folder / f"{name}.csv")
