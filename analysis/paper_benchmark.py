"""The 36 cases of Noel et al. for our entries, gplearn and Operon, beside the paper's own figures.

python -m analysis.paper_benchmark FOLDER [ENTRY...] keeps its fits in FOLDER, and resumes from them.
"""

import sys

import pandas as pd

import panelsim

ENTRIES, RUNS = ("gplearn", "Operon", "panel", "panel-blind", "panel-told"), 5
CASE = ["map", "distortion", "samples"]
# As the paper's text gives them, for 40, 100 and 1,000 samples. It has the other cases only as plots.
PAPER = {
    (1, "none"): ("≈1", "≈1", "1.0"),
    (1, "strong"): ("0.48", "0.3", "0.3"),
    (1, "strong-fatigue"): ("0.3", "0.3", "0.2"),
    (2, "none"): (">0.9", ">0.9", "1.0"),
    (2, "strong-fatigue"): ("0.3", "0.3", "0.2"),
    (3, "none"): ("0.4", "0.4", "0.5"),
    (3, "strong-fatigue"): ("0.25", "0.24", "0.19"),
    (4, "none"): ("0.3", "–", "0.4"),
}


def cells(table, prefix=""):
    return table[f"{prefix}accuracy"].map("{:.2f}".format) + table[f"{prefix}rmse"].map(" ({:.2f})".format)


def main(folder, *entries):
    columns = {}
    for name in entries or ENTRIES:
        engine = name
        if name == "Operon":  # the other entries run without it installed
            from analysis.peers.models import operon

            engine = operon()
        table = panelsim.benchmark(engine, runs=RUNS, save_in=folder).table.set_index(CASE)
        columns |= {"a constant": cells(table, "constant_"), name: cells(table)}
        print(f"{name}: {table['failed'].sum()} fits failed", file=sys.stderr)
    paper = [PAPER.get(case[:2], "–––")[(40, 100, 1000).index(case[2])] for case in table.index]
    print(pd.DataFrame({"the paper": paper, **columns}).to_csv(sep="|"))


if __name__ == "__main__":
    main(*sys.argv[1:])
