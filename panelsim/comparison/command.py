"""`panelsim compare`."""

from typing import Annotated, Any

import typer

from panelsim.reading.arguments import reads_ratings
from panelsim.report.command_options import DEFAULT_OUT, Out


@reads_ratings
def compare(
    source: Any,
    alpha: Annotated[
        float, typer.Option(metavar="P", help="The accepted chance of calling any equal pair different.")
    ] = 0.05,
    out: Out = DEFAULT_OUT,
) -> None:
    """Find which products are liked more, with intervals and letters."""
    from panelsim.comparison.compare import compare
    from panelsim.comparison.report import findings
    from panelsim.report.saving import write_results

    found = compare(source.ratings, alpha=alpha)
    write_results(findings(found), out, command="compare", inputs={"alpha": alpha}, source=source)
