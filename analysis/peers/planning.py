"""The cost of each panel in a plan, beside a plain Mesa run and stepmix's search on a panel of that size."""

import numpy as np

import panelsim
from analysis.peers.segmentation import stepmix_search
from analysis.shared import Race, cpu_seconds, plain_mesa

REPLICATES = 10


def measure() -> list[Race]:
    """The ceilings are in our time, but are not counted as panels."""
    bread = panelsim.load_scenario("bread").with_values({"plan.replicates": REPLICATES})
    bread = bread.with_values({"plan.goal": {"right_count": 0}})  # so that no larger studies are tried
    table = panelsim.plan(bread, jobs=1)
    sizes = table[["assessors", "per_assessor"]].to_numpy().tolist()
    panels = int(table[["right_count_replicates", "false_segments_replicates"]].sum().sum())
    ours = cpu_seconds(lambda: panelsim.plan(bread, jobs=1), 1) / panels
    peers, mesa = [], plain_mesa()
    for assessors, each in sizes:
        study = panelsim.simulate(
            bread.with_values({"panel.assessors": assessors, "design.per_assessor": each})
        )
        peers.append(cpu_seconds(lambda: (mesa.run(assessors, each), stepmix_search(study.responses)), 1))  # noqa: B023
    return [Race("plan bread, each panel", ours, "plain Mesa and stepmix", float(np.mean(peers)))]
