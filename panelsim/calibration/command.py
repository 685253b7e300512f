"""`panelsim calibrate`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from panelsim.reading.arguments import reads_ratings
from panelsim.report.command_options import DEFAULT_OUT, Out, Seed


@reads_ratings
def calibrate(
    source: Any,
    products: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The recipes, if there are any.", readable=False)
    ] = None,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
) -> None:
    """Fit an editable scenario to a pilot or an earlier study."""
    from panelsim.calibration.calibrate import calibrate
    from panelsim.calibration.report import findings
    from panelsim.report.saving import write_results

    write_results(
        findings(calibrate(source.ratings, products, seed=seed)), out, command="calibrate",
        inputs={"products": products}, seed=seed, source=source, protect=[products] if products else [],
    )  # fmt: skip
