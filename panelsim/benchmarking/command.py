"""`panelsim benchmark`."""

from typing import Annotated

import typer

from panelsim.report.command_options import DEFAULT_OUT, SAVED, Jobs, Out, Scheduler, Seed


def benchmark(
    runs: Annotated[int, typer.Option(metavar="N", help="Runs of each case.")] = 30,
    engine: Annotated[
        list[str] | None,
        typer.Option(
            metavar="E",
            help="panel, panel-blind, panel-told or gplearn. Repeatable; by default the first three.",
        ),
    ] = None,
    maps: Annotated[
        list[int] | None, typer.Option("--map", metavar="N", help="Only this map, 1 to 4. Repeatable.")
    ] = None,
    samples: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Only 40, 100 or 1000 samples. Repeatable.")
    ] = None,
    export: Annotated[bool, typer.Option("--export", help="Also write the first run's data sets.")] = False,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    out: Out = DEFAULT_OUT,
) -> None:
    """Score modelling engines on the 36 cases of Noel et al. If stopped, the same command resumes."""
    from panelsim.benchmarking.benchmark import USUAL_ENTRIES, benchmark
    from panelsim.benchmarking.report import findings
    from panelsim.files.output import check_output_folder
    from panelsim.report.saving import write_results

    check_output_folder(out, names=["benchmark.csv"])
    engines, maps, samples = engine or USUAL_ENTRIES, maps or [], samples or []
    result = benchmark(
        engines, runs=runs, maps=maps, samples=samples, seed=seed, jobs=jobs, scheduler=scheduler,
        save_in=out / SAVED,
    )  # fmt: skip
    inputs = {"engines": engines, "runs": runs, "maps": maps, "samples": samples}
    write_results(findings(result, export), out, command="benchmark", inputs=inputs, seed=seed)
