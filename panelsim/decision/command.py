"""`panelsim analyse`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from panelsim.comparison.command import Alpha, Control, Margin, Waves
from panelsim.lines.command import Keep, Size
from panelsim.reading.arguments import reads_ratings_and_traits
from panelsim.report.command_options import DEFAULT_OUT, Out, Seed
from panelsim.segmentation.catalogue import DEFAULT_METHOD
from panelsim.segmentation.command import MethodName, People, Profile, Segments


@reads_ratings_and_traits
def analyse(
    source: Any,
    size: Size = None,
    keep: Keep = None,
    control: Control = None,
    margin: Margin = None,
    alpha: Alpha = 0.05,
    waves: Waves = None,
    people: People = None,
    profile: Profile = None,
    products: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The recipes: a row a product, a column an ingredient.", readable=False
        ),
    ] = None,
    segments: Segments = None,
    method: MethodName = DEFAULT_METHOD,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
) -> None:
    """Say what to launch, for whom and why, in one report on a real study."""
    from panelsim.decision.analyse import analyse
    from panelsim.decision.report import findings
    from panelsim.files.output import check_output_folder
    from panelsim.report.saving import write_results

    inputs: dict[str, Any] = {
        "size": size, "keep": keep or [], "control": control, "margin": margin, "alpha": alpha,
        "waves": waves, "people": people, "profile": profile, "products": products, "segments": segments,
        "method": method,
    }  # fmt: skip
    files = [path for path in (people, profile, products) if path]
    check_output_folder(out, files)
    found = analyse(source.ratings, seed=seed, **inputs)
    write_results(
        findings(found), out, command="analyse", inputs=inputs, seed=seed, source=source, protect=files
    )
