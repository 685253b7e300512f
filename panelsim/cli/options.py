"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

DEFAULT_OUT = Path("results")

Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The same seed gives the same tables.")]
ScenarioSeed = Annotated[
    int | None, typer.Option("--seed", min=0, metavar="N", help="Use this seed instead of the scenario's.")
]
ScenarioName = Annotated[
    str, typer.Argument(metavar="SCENARIO", help="A TOML file, or the name of an example such as bread.")
]
