"""`panelsim launch`."""

from typing import Annotated, Any

import typer

from panelsim.reading.arguments import reads_ratings
from panelsim.report.command_options import DEFAULT_OUT, Out, Seed

Size = Annotated[int | None, typer.Option(metavar="K", help="The largest line to consider. By default, 3.")]
Keep = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A product that is already on sale. Repeatable.")
]


@reads_ratings
def launch(source: Any, size: Size = None, keep: Keep = None, seed: Seed = 0, out: Out = DEFAULT_OUT) -> None:
    """Choose the products to launch, and say what each further one adds."""
    from panelsim.lines.launch import launch
    from panelsim.lines.report import findings
    from panelsim.report.saving import write_results

    found = launch(source.ratings, size=size, keep=keep or (), seed=seed)
    write_results(
        findings(found), out, command="launch", inputs={"size": size, "keep": keep}, seed=seed, source=source
    )
