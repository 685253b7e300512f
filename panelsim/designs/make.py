"""Making a design from its sizes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from panelsim.designs.design import Design
from panelsim.designs.random_blocks import random_blocks
from panelsim.errors import InputError
from panelsim.limits import MAX_ASSESSORS, MAX_PRODUCTS, MAX_RATINGS, check_limit

KINDS = ("complete", "balanced", "sensory-informed", "random")


def make_design(
    products: int | Sequence[str],
    per_assessor: int,
    assessors: int,
    *,
    kind: str = "balanced",
    profile: pd.DataFrame | None = None,
    sessions: int = 1,
    replicates: int = 1,
    warm_up: str | None = None,
    reference: str | None = None,
    seed: int = 0,
) -> Design:
    """Choose each assessor's products and the order in which they are served."""
    count = products if isinstance(products, int) else len(products)
    check_limit(count, MAX_PRODUCTS, "products")
    check_limit(assessors, MAX_ASSESSORS, "assessors")
    check_limit(assessors * per_assessor * replicates, MAX_RATINGS, "servings")
    names = tuple(f"P{i + 1}" for i in range(count)) if isinstance(products, int) else tuple(products)
    if kind not in KINDS:
        raise InputError(f"There is no design of kind {kind!r}. Choose one of: {', '.join(KINDS)}.")
    if per_assessor > count:
        raise InputError(f"An assessor cannot get {per_assessor} of {count} products. Serve fewer.")
    for name in (warm_up, reference):
        if name is not None and name not in names:
            raise InputError(f"{name!r} is not one of the products. Use a product's name.")
    rng = np.random.default_rng(seed)
    if kind == "random":
        order = random_blocks(count, per_assessor, assessors, rng)
    else:
        starts = random_blocks(count, per_assessor, -(-assessors // count), rng)
        developed = (starts[:, None, :] + np.arange(count, dtype=np.int32)[:, None]) % count
        order = developed.reshape(-1, per_assessor)[:assessors]
    if reference is not None:
        lacking = np.flatnonzero((order != names.index(reference)).all(axis=1))
        order[lacking, lacking % per_assessor] = names.index(reference)
    if replicates > 1:
        order = np.hstack([np.roll(order, turn, axis=1) for turn in range(replicates)])
    sittings = np.array_split(np.arange(order.shape[1]), sessions)
    first = 1 if warm_up is None else 0
    position = np.concatenate([np.arange(first, len(sitting) + 1) for sitting in sittings])
    if warm_up is not None:
        order = np.insert(order, [sitting[0] for sitting in sittings], names.index(warm_up), axis=1)
    return Design(names, order, np.cumsum(position == first), position, kind, seed)
