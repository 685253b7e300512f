"""The RATINGS argument and its options, for every command that reads ratings."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


def _read(
    ratings: Annotated[
        Path, typer.Argument(metavar="RATINGS", help="A CSV, TSV, Excel or Parquet file.", readable=False)
    ],
    layout: Annotated[str | None, _option("L", "long, assessors-in-rows or products-in-rows.")] = None,
    assessor_column: Annotated[
        list[str] | None, _option("NAME", "Who rated. Repeat to join columns.")
    ] = None,
    product_column: Annotated[
        list[str] | None,
        _option("NAME", "What was rated. Repeat to join columns, or to list a wide table's products."),
    ] = None,
    rating_column: Annotated[str | None, _option("NAME", "The liking to analyse.")] = None,
    position_column: Annotated[str | None, _option("NAME", "The serving order.")] = None,
    session_column: Annotated[list[str] | None, _option("NAME", "The sitting or replicate.")] = None,
    ignore_column: Annotated[list[str] | None, _option("NAME", "Leave this column out. Repeatable.")] = None,
    where: Annotated[
        list[str] | None, _option("COLUMN=VALUE", "Use only these rows; != leaves them out. Repeatable.")
    ] = None,
    scale: Annotated[str | None, _option("LOW-HIGH", "The ends of the scale, such as 1-9.")] = None,
    reverse: Annotated[bool, typer.Option("--reverse", help="Low numbers mean more liking.")] = False,
    missing: Annotated[list[str] | None, _option("MARK", "A code for no rating, such as 99.")] = None,
    repeats: Annotated[
        bool, typer.Option("--repeats", help="Ratings that nothing tells apart are true replicates.")
    ] = False,
    sheet: Annotated[str | None, _option("NAME", "The sheet of a workbook, by name or number.")] = None,
) -> Any:
    options = dict(locals())
    from panelsim.reading.options import ReadOptions
    from panelsim.reading.read import read_with

    return read_with(options.pop("ratings"), ReadOptions.parse(**options))


def reads_ratings(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the reading options. Its first parameter receives the `Reading`.

    An output folder that would be refused is refused before the command starts its work.
    """
    reading = inspect.signature(_read).parameters
    own = list(inspect.signature(command, eval_str=True).parameters.values())[1:]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        from panelsim.files.output import check_output_folder

        source = _read(**{name: given.pop(name) for name in reading})
        if "out" in given:
            check_output_folder(given["out"], source.paths)
        command(source, **given)

    argument, *options = reading.values()
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in (argument, *own, *options)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in parameters}
    return run
