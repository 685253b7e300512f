"""`panelsim init`."""

from pathlib import Path
from typing import Annotated

import typer

from panelsim.runtime.errors import InputError


def init(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="The example to copy. Leave it out to list them.")
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the copy.")] = Path(),
) -> None:
    """Copy a commented example scenario to edit."""
    from panelsim.runtime.atomic import write_atomic
    from panelsim.scenario.shipped import examples

    if name is None:
        for each, file in examples().items():
            print(f"{each:15}", file.read_text(encoding="utf-8").partition("\n")[0].strip('#" '))
        return
    example = examples().get(Path(name).stem.lower())
    if example is None:
        raise InputError(f"There is no example {name!r}. Choose from {', '.join(examples())}.")
    copy = out / example.name
    if copy.exists():
        raise InputError(f"{copy} exists and would be lost. Move it, or choose another folder with --out.")
    write_atomic(copy, example.read_bytes())
    print(f"Wrote {copy}. Edit it, then: {'python' if copy.suffix == '.py' else 'panelsim run'} {copy}")
