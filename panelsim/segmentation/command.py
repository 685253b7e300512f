"""`panelsim segment`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from panelsim.reading.arguments import reads_ratings_and_traits
from panelsim.report.command_options import DEFAULT_OUT, Out, Seed
from panelsim.segmentation.catalogue import DEFAULT_METHOD, METHODS

Segments = Annotated[
    int | None, typer.Option(metavar="N", help="Use this many segments instead of choosing the count.")
]
MethodName = Annotated[
    str,
    typer.Option(
        metavar="M", help=f"One of {', '.join(METHODS)}. Only the first guards against false segments."
    ),
]
People = Annotated[
    Path | None, typer.Option(metavar="FILE", help="The assessors' traits, such as age.", readable=False)
]
Profile = Annotated[
    Path | None,
    typer.Option(
        metavar="FILE", help="Sensory attributes: means, or a trained panel's sheet.", readable=False
    ),
]


@reads_ratings_and_traits
def segment(
    source: Any,
    segments: Segments = None,
    method: MethodName = DEFAULT_METHOD,
    people: People = None,
    profile: Profile = None,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
) -> None:
    """Find whether tastes differ and whether they fall into segments, and group the assessors."""
    from panelsim.files.output import check_output_folder
    from panelsim.report.saving import write_results
    from panelsim.segmentation.report import findings
    from panelsim.segmentation.segment import segment

    inputs: dict[str, Any] = {"segments": segments, "method": method, "people": people, "profile": profile}
    files = [path for path in (people, profile) if path]
    check_output_folder(out, files)
    found = segment(source.ratings, seed=seed, **inputs)
    write_results(
        findings(found), out, command="segment", inputs=inputs, seed=seed, source=source, protect=files
    )
