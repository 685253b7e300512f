"""`panelsim model`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from panelsim.reading.arguments import reads_ratings
from panelsim.report.command_options import DEFAULT_OUT, Jobs, Out, Seed


def _file(text: str) -> Any:
    return typer.Option(metavar="FILE", help=text, readable=False)


@reads_ratings
def model(
    source: Any,
    products: Annotated[Path, _file("The recipes: a row a product, a column an ingredient.")],
    predict: Annotated[Path | None, _file("Recipes to predict. By default, the tested ones.")] = None,
    segments: Annotated[
        Path | None, _file("A segments.csv, for each segment's curves and best recipe.")
    ] = None,
    engine: Annotated[
        str, typer.Option(metavar="E", help="panel, or gplearn for a slow run on each assessor alone.")
    ] = "panel",
    jobs: Jobs = None,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
) -> None:
    """Fit a formula for each assessor's liking, and find the best recipe."""
    from panelsim.files.output import check_output_folder
    from panelsim.modelling.fit import fit_models
    from panelsim.modelling.recipes import recipe_table
    from panelsim.modelling.report import findings
    from panelsim.report.saving import write_results

    named = {"products": products, "predict": predict, "segments": segments}
    files = {name: path for name, path in named.items() if path is not None}
    check_output_folder(out, list(files.values()))
    if predict is not None:
        recipe_table(predict, list(recipe_table(products)))  # a fault here must not wait for a long fit
    models = fit_models(source.ratings, products, engine=engine, segments=segments, seed=seed, jobs=jobs)
    write_results(
        findings(models, predict), out, command="model", inputs={**named, "engine": engine}, seed=seed,
        source=source, protect=list(files.values()),
    )  # fmt: skip
