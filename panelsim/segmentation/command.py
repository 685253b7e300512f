"""`panelsim segment`."""

from typing import Annotated, Any

import typer

from panelsim.reading.arguments import reads_ratings
from panelsim.report.command_options import DEFAULT_OUT, Out, Seed
from panelsim.segmentation.catalogue import DEFAULT_METHOD, METHODS


@reads_ratings
def segment(
    source: Any,
    segments: Annotated[
        int | None, typer.Option(metavar="N", help="Use this many segments instead of choosing the count.")
    ] = None,
    method: Annotated[
        str,
        typer.Option(
            metavar="M", help=f"One of {', '.join(METHODS)}. Only the first guards against false segments."
        ),
    ] = DEFAULT_METHOD,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
) -> None:
    """Find whether tastes differ and whether they fall into segments, and group the assessors."""
    from panelsim.report.saving import write_results
    from panelsim.segmentation.report import findings
    from panelsim.segmentation.segment import segment

    found = segment(source.ratings, segments=segments, method=method, seed=seed)
    inputs = {"segments": segments, "method": method}
    write_results(findings(found), out, command="segment", inputs=inputs, seed=seed, source=source)
