"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_OUT = Path("results")
SAVED = "replicates"  # the subfolder from which long work resumes

Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same tables.")]
ScenarioSeed = Annotated[
    int | None,
    typer.Option(
        "--seed", min=0, metavar="N", help="Draw other assessors, for the same products and tastes."
    ),
]
Jobs = Annotated[int | None, typer.Option(metavar="N", help="Processes to use. By default, one a core.")]
Scheduler = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A TOML file, or the name of an example such as bread.")
]
