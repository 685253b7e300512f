"""`panelsim compare`."""

from typing import Annotated, Any

import typer

from panelsim.cli.options import DEFAULT_OUT, Out
from panelsim.cli.reading import reads_ratings


@reads_ratings
def compare(
    source: Any,
    alpha: Annotated[
        float, typer.Option(metavar="P", help="The accepted chance of calling any equal pair different.")
    ] = 0.05,
    out: Out = DEFAULT_OUT,
) -> None:
    """Find which products are liked more, with intervals and letters."""
    from panelsim.cli.delivery import deliver
    from panelsim.ratings.compare import compare
    from panelsim.report.comparison import findings

    found = compare(source.ratings, alpha=alpha)
    deliver(findings(found), out, command="compare", inputs={"alpha": alpha}, source=source)
