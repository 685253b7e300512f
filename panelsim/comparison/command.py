"""`panelsim compare`."""

from typing import Annotated, Any

import typer

from panelsim.reading.arguments import reads_ratings
from panelsim.report.command_options import DEFAULT_OUT, Out

Alpha = Annotated[
    float, typer.Option(metavar="P", help="The accepted chance of calling any equal pair different.")
]
Control = Annotated[
    str | None, typer.Option(metavar="NAME", help="The product that the others must keep up with.")
]
Margin = Annotated[
    float | None,
    typer.Option(metavar="M", help="The loss against the control that can be tolerated, in points."),
]
Waves = Annotated[
    bool | None,
    typer.Option(help="Whether earlier ratings chose the later servings. By default, judged from counts."),
]


@reads_ratings
def compare(
    source: Any,
    alpha: Alpha = 0.05,
    control: Control = None,
    margin: Margin = None,
    waves: Waves = None,
    out: Out = DEFAULT_OUT,
) -> None:
    """Find which products are liked more, with intervals and letters."""
    from panelsim.comparison.compare import compare
    from panelsim.comparison.report import findings
    from panelsim.report.saving import write_results

    found = compare(source.ratings, alpha=alpha, control=control, margin=margin, waves=waves)
    inputs = {"alpha": alpha, "control": control, "margin": margin, "waves": waves}
    write_results(findings(found), out, command="compare", inputs=inputs, source=source)
