"""How level are complete and balanced designs, over 4 to 30 products and 60 to 2,000 assessors?

Every block size of every product count is tried, each with PANELS panel sizes drawn on a log scale:
python -m analysis.design_sweep [PANELS] [SEED]. The counts here are made without panelsim's own.
"""

import sys
import time

import numpy as np
import pandas as pd

from panelsim.designs.bounds import least_pair_spread
from panelsim.designs.make import make_design


def measure(products: int, size: int, assessors: int) -> dict[str, float]:
    start = time.process_time()
    order = make_design(products, size, assessors).order
    seconds = time.process_time() - start
    served = (order[:, :, None] == np.arange(products)).astype(np.float32)
    member, apart = served.sum(axis=1), ~np.eye(products, dtype=bool)
    carry = np.tensordot(served[:, :-1], served[:, 1:], axes=([0, 1], [0, 1]))
    return {
        "products": products,
        "each": size,
        "assessors": assessors,
        "replication": np.ptp(member.sum(axis=0)),
        "positions": np.ptp(served.sum(axis=0)),
        "pairs": np.ptp((member.T @ member)[apart]),
        "pairs_bound": least_pair_spread(products, size, assessors),
        "carry_over": np.ptp(carry[apart]),
        "carry_over_bound": int(assessors * (size - 1) % apart.sum() > 0),
        "first_parts_replication": np.ptp(member.cumsum(axis=0), axis=1).max(),
        "first_parts_positions": np.ptp(served.cumsum(axis=0), axis=(1, 2)).max(),
        "seconds": seconds,
    }


def main(panels: int = 3, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    measure(12, 6, 60), measure(12, 6, 61)  # load the compiled code
    sizes = [
        (products, size, round(60 * (2000 / 60) ** rng.random()))
        for products in range(4, 31)
        for size in range(2, products + 1)
        for _ in range(panels)
    ]
    table = pd.DataFrame([measure(*each) for each in sizes])
    print(f"{len(table):,} designs")
    for name in ("pairs", "carry_over"):
        print(pd.crosstab(table[f"{name}_bound"], table[name]), end="\n\n")
    for name in ("replication", "positions", "first_parts_replication", "first_parts_positions"):
        print(name, table[name].astype(int).value_counts().sort_index().to_dict())
    print("CPU seconds", table["seconds"].quantile([0.5, 0.9, 1]).round(3).to_dict())
    missed = table.query(
        "replication > 1 or positions > 1 or carry_over > 2 or (pairs > 2 and pairs > pairs_bound)"
    )
    print(f"{len(missed)} outside the promised ranges", missed.to_string() if len(missed) else "", sep="\n")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
