"""Simulation beside the same distortions in ordinary, object-at-a-time Mesa."""

import itertools
from operator import attrgetter, methodcaller

import panelsim
from analysis.shared import Race, cpu_seconds, plain_mesa

JOBS = {
    "strong-fatigue": (20_000, 12, {"behaviour": "strong-fatigue"}),
    "consumer": (20_000, 12, {"behaviour": "consumer"}),
    "consumer, merged second-order maps": (20_000, 12, {"map": {"combine": "second-order"}}),
    "consumer ": (420, 6, {}),
}


def measure() -> list[Race]:
    """Each run has a new seed, and so new people, blocks and noise. The scenario is loaded once."""
    peer, seeds, races = plain_mesa(), itertools.count(), []
    sizes = {(assessors, each) for assessors, each, _ in JOBS.values()}
    peer_seconds = {size: cpu_seconds(lambda size=size: peer.run(*size)) for size in sizes}
    for name, (assessors, each, panel) in JOBS.items():
        scenario = panelsim.Scenario(
            products={"count": 12, "ingredients": 7},
            panel={"assessors": assessors, "segments": 3, **panel},
            design={"kind": "random", "per_assessor": each},
        )
        for made, ask in (("ratings", attrgetter("responses")), ("all tables", methodcaller("tables"))):
            ours = cpu_seconds(lambda s=scenario, ask=ask: ask(panelsim.simulate(s, next(seeds))), 20)
            job = f"simulate, {assessors:,} × {each}, {name.strip()}, {made}"
            races.append(Race(job, ours, "plain Mesa", peer_seconds[assessors, each]))
    return races
