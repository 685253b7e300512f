"""`panelsim model`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from panelsim.reading.arguments import reads_ratings
from panelsim.report.command_options import DEFAULT_OUT, Jobs, Out, Seed
from panelsim.runtime.errors import InputError


def _file(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text, readable=False)


def _limit(text: str) -> Any:
    return typer.Option(metavar="NAME=AMOUNT", help=f"{text} Repeatable.")


def _amounts(limits: list[str] | None) -> dict[str, Any] | None:
    if any("=" not in each for each in limits or ()):
        raise InputError("Write a limit as the ingredient's name, = and the amount, such as salt=1.3.")
    amounts = dict(each.rsplit("=", 1) for each in limits or ())
    if len(amounts) < len(limits or ()):
        raise InputError("An ingredient has two limits of one kind. Give it just the one that you mean.")
    return amounts or None


@reads_ratings
def model(
    source: Any,
    products: Annotated[Path | None, _file("The recipes: a row a product, a column an ingredient.")] = None,
    profile: Annotated[
        Path | None, _file("Or sensory attributes: means, or a trained panel's sheet.")
    ] = None,
    predict: Annotated[
        Path | None, _file("Recipes or profiles to predict. By default, the tested ones.")
    ] = None,
    segments: Annotated[
        Path | None, _file("A segments.csv, for each segment's curves and best recipe.")
    ] = None,
    at_most: Annotated[list[str] | None, _limit("A limit on the recipe, such as salt=1.3.")] = None,
    at_least: Annotated[list[str] | None, _limit("The least that the recipe may hold.")] = None,
    costs: Annotated[Path | None, _file("Two columns: each ingredient, and the cost of a unit.")] = None,
    max_cost: Annotated[
        float | None, typer.Option(metavar="COST", help="The most that the recipe may cost.")
    ] = None,
    current: Annotated[
        str | None, typer.Option(metavar="NAME", help="The product that the recipe would replace.")
    ] = None,
    engine: Annotated[
        str, typer.Option(metavar="E", help="panel, or gplearn for a slow run on each assessor alone.")
    ] = "panel",
    jobs: Jobs = None,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
) -> None:
    """Fit a formula for each assessor's liking, and find what drives it and the best recipe."""
    from panelsim.files.output import check_output_folder
    from panelsim.modelling.fit import fit_models
    from panelsim.modelling.recipes import recipe_table
    from panelsim.modelling.report import findings
    from panelsim.report.saving import write_results

    if (tested := products or profile) is None:
        raise InputError("Give the recipes with --products FILE, or sensory attributes with --profile FILE.")
    options: dict[str, Any] = {
        "products": products, "profile": profile, "segments": segments, "at_most": _amounts(at_most),
        "at_least": _amounts(at_least), "costs": costs, "max_cost": max_cost, "current": current,
        "engine": engine,
    }  # fmt: skip
    files = [path for path in (products, profile, predict, segments, costs) if path is not None]
    check_output_folder(out, files)
    if predict is not None:  # a fault here must not wait for a long fit
        known = recipe_table(tested, None, not products, source.ratings["product"].unique())
        recipe_table(predict, list(known), not products)
    models = fit_models(source.ratings, **options, seed=seed, jobs=jobs)
    write_results(
        findings(models, predict), out, command="model", inputs={**options, "predict": predict}, seed=seed,
        source=source, protect=files,
    )  # fmt: skip
