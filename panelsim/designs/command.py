"""`panelsim design`: a serving plan with its sheets, or the balance of the user's own."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from panelsim.designs.kinds.table import KINDS
from panelsim.reading.arguments import may_read_ratings
from panelsim.report.command_options import DEFAULT_OUT, Out, Seed
from panelsim.runtime.errors import InputError


def _option(metavar: str, text: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=text, show_default=False)


@may_read_ratings("after", "The ratings so far. The next wave favours the products that could still win.")
def design(
    after: Any,
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="Your own design, to check and make sheets for.")
    ] = None,
    products: Annotated[
        list[str] | None,
        _option("N|NAMES", "A count, or names between commas. If a name has a comma in it, repeat the "
                "option for each product. By default, the profile's."),
    ] = None,
    per_assessor: Annotated[int | None, _option("N", "Different products for each. By default, all.")] = None,
    assessors: Annotated[int | None, _option("N", "The size of the panel.")] = None,
    ids: Annotated[Path | None, _option("FILE", "Your own assessors, under the heading assessor.")] = None,
    kind: Annotated[
        str | None,
        _option("K", f"One of {', '.join(KINDS)}. By default balanced, or with a profile "
                "sensory-informed.", "--kind"),
    ] = None,
    profile: Annotated[Path | None, _option("FILE", "A sensory profile or recipes, a row a product.")] = None,
    sessions: Annotated[int | None, _option("N", "Sittings that share an assessor's servings.")] = None,
    replicates: Annotated[int | None, _option("N", "Times an assessor gets each of their products.")] = None,
    warm_up: Annotated[str | None, _option("NAME", "An unscored sample that opens every sitting.")] = None,
    reference: Annotated[str | None, _option("PRODUCT", "A product that everyone gets.")] = None,
    line_size: Annotated[int | None, _option("K", "With --after, aim at the best line of so many.")] = None,
    spare: Annotated[float, typer.Option(metavar="PERCENT", help="Portions and labels to add.")] = 10,
    sheet: Annotated[str | None, _option("NAME", "The worksheet of FILE, or of the ratings.")] = None,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
) -> None:  # fmt: skip
    """Plan who tastes what in which order, with serving sheets. Or check your own design."""
    from panelsim.designs.make import make_design
    from panelsim.designs.own import read_design
    from panelsim.designs.report import findings, with_earlier_waves
    from panelsim.designs.request import product_names
    from panelsim.designs.waves.earlier import as_served
    from panelsim.reading.profile import read_profile
    from panelsim.report.saving import write_results

    named = _products(products, None)
    rated = named if isinstance(named, list) else ()
    attributes = None if profile is None else read_profile(profile, rated=rated)
    wanted = _products(products, None if attributes is None else list(attributes["product"]))
    asked: dict[str, Any] = {"per_assessor": per_assessor, "assessors": assessors, "kind": kind, "ids": ids}
    asked |= {"sessions": sessions, "replicates": replicates, "warm_up": warm_up, "line_size": line_size}
    settings = {name: value for name, value in asked.items() if value is not None}
    common: dict[str, Any] = {"profile": attributes, "reference": reference, "seed": seed}
    if file is not None:
        for name in [*settings, *["after"] * (after is not None)]:
            raise InputError(
                f"A design file already settles --{name.replace('_', '-')}. Leave out one of the two."
            )
        names = None if wanted is None else product_names(wanted)
        plan = replace(read_design(file, names, sheet=sheet, **common), spare=spare)
        print(plan.read_as)
    elif (wanted is None and after is None) or (assessors is None and ids is None):
        raise InputError(
            "Give the size of the next wave, as in --assessors 40."
            if after is not None
            else "Give the sizes, as in: panelsim design --products 12 --per-assessor 6 --assessors 420. "
            "Or give a design file to check."
        )
    else:
        kind = "balanced" if profile is None or after is not None else "sensory-informed"
        usual = {"sessions": 1, "replicates": 1} if after is None else as_served(after.design)
        if wanted is not None and "per_assessor" in usual:  # some may have been withdrawn
            usual["per_assessor"] = min(usual["per_assessor"], len(product_names(wanted)))
        settings = {"kind": kind} | usual | settings
        common |= {name: value for name, value in settings.items() if name not in ("ids", "assessors")}
        plan = make_design(
            wanted, assessors=_assessors(ids, assessors), after=_so_far(after), spare=spare, **common
        )
        settings["per_assessor"] = plan.balance.block_sizes[1]
    files = {name: path for name, path in {"file": file, "profile": profile, "ids": ids}.items() if path}
    inputs = {"products": plan.products, **settings, "reference": plan.reference, "spare": spare, **files}
    found = findings(plan) if after is None else with_earlier_waves(findings(plan), after.design)
    write_results(
        found, out, command="design", inputs=inputs, seed=seed, source=after, protect=list(files.values())
    )


def _so_far(after: Any) -> Any:
    """People who were given a place but did not come still hold their numbers."""
    if after is None or after.design is None or "assessor" not in after.design:
        return after and after.ratings
    came = after.ratings["assessor"].cat
    absent = after.design["assessor"].cat.categories.difference(came.categories)
    return after.ratings.assign(assessor=came.add_categories(absent))


def _assessors(ids: Path | None, count: int | None) -> int | list[str] | None:
    from panelsim.designs.sheets.assessor_ids import read_ids

    if ids is None:
        return count
    listed = read_ids(ids)
    if count not in (None, len(listed)):
        raise InputError(
            f"--assessors is {count}, but {ids.name} lists {len(listed):,}. Leave that option out."
        )
    return listed


def _products(given: list[str] | None, profiled: list[str] | None) -> int | list[str] | None:
    if not given:
        return profiled
    if len(given) > 1:
        return [name.strip() for name in given]
    (typed,) = given
    if not typed.strip().removeprefix("-").isdecimal():
        return [name.strip() for name in typed.split(",")]
    if profiled is not None and len(profiled) != int(typed):
        raise InputError(
            f"The profile has {len(profiled)} products, but --products is {typed}. "
            "Leave that option out, or list the names of those to serve."
        )
    return profiled or int(typed)
