"""The RATINGS argument and its options, for every command that reads ratings."""

import functools
import inspect
from collections.abc import Callable
from contextvars import copy_context
from pathlib import Path
from typing import Annotated, Any

import typer

from panelsim.runtime.errors import InputError

Command = Callable[..., None]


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
    encoding: Annotated[str | None, _option("NAME", "The code page of a text file, such as cp1250.")] = None,
    labels: Annotated[str | None, _option("LOW,...,HIGH", "The words of the scale, from the worst.")] = None,
    design: Annotated[
        Path | None, _option("FILE", "Decode blinding codes, and take the serving order.")
    ] = None,
    ignore_row: Annotated[
        list[str] | None, _option("LABEL", "Leave out this row, or rows such as 33-42.")
    ] = None,
    is_product: Annotated[list[str] | None, _option("NAME", "This is a product, whatever it seems.")] = None,
    rename: Annotated[list[str] | None, _option("OLD=NEW", "Correct a product's name. Repeatable.")] = None,
    trait: Annotated[list[str] | None, _option("COLUMN", "A fact about the assessors. Repeatable.")] = None,
) -> Any:
    options = dict(locals())
    from panelsim.files.text import UNICODE, code_page
    from panelsim.reading.options import ReadOptions
    from panelsim.reading.read import read_with

    file = options.pop("ratings")
    parsed = ReadOptions.parse(**options)
    if parsed.encoding and parsed.encoding not in UNICODE:
        code_page.set(parsed.encoding)
    return read_with(file, parsed)


def reads_ratings(command: Command) -> Command:
    """Give a command RATINGS and the reading options. Its first parameter receives the `Reading`."""
    return _with_reading(command, _parameters("trait"))


def reads_ratings_and_traits(command: Command) -> Command:
    return _with_reading(command, _parameters())


def may_read_ratings(name: str, text: str) -> Callable[[Command], Command]:
    """For a command whose ratings come in an option of that name. Without it, the `Reading` is None."""
    file = Annotated[Path | None, typer.Option(f"--{name}", metavar="RATINGS", help=text, readable=False)]
    ratings, *options = _parameters("trait")
    return lambda command: _with_reading(command, [ratings.replace(annotation=file, default=None), *options])


def _parameters(*without: str) -> list[inspect.Parameter]:
    return [each for each in inspect.signature(_read).parameters.values() if each.name not in without]


def _with_reading(command: Command, reading: list[inspect.Parameter]) -> Command:
    """An output folder that would be refused is refused before the command starts its work."""
    own = {
        each.name: each for each in list(inspect.signature(command, eval_str=True).parameters.values())[1:]
    }

    def run(**given: Any) -> None:
        from panelsim.files.output import check_output_folder

        options = {each.name: given[each.name] for each in reading}
        source = None if options["ratings"] is None else _read(**options)
        if source is None and (idle := [name for name in options if options[name] and name not in own]):
            raise InputError(f"--{idle[0].replace('_', '-')} is for reading ratings, but none are given.")
        if source is not None and "out" in given:
            check_output_folder(given["out"], source.paths)
        command(source, **{name: given[name] for name in own})

    @functools.wraps(command)
    def run_apart(**given: Any) -> None:
        copy_context().run(run, **given)  # so that its code page does not outlast it

    merged = [reading[0], *own.values(), *(each for each in reading[1:] if each.name not in own)]
    parameters = [each.replace(kind=each.KEYWORD_ONLY) for each in merged]
    run_apart.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run_apart.__annotations__ = {each.name: each.annotation for each in parameters}
    return run_apart
