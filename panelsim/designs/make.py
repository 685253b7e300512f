"""Making a design from its sizes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from panelsim.designs.design import Design
from panelsim.designs.kinds.table import KINDS
from panelsim.designs.profile import sensory_distances
from panelsim.designs.request import check_sizes, index_of, product_names
from panelsim.designs.sittings import Request, Sittings
from panelsim.runtime.errors import InputError, check_count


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
    """Choose each assessor's products and the order in which they are served.

    `products` is a count, for P1, P2 and so on, or a list of names. Each assessor gets `per_assessor`
    of them, `reference` included, `replicates` times over, split evenly over `sessions`. Each sitting
    opens with the unscored product `warm_up`. `kind` is complete, balanced, sensory-informed or random;
    sensory-informed needs `profile`, a table with a `product` column and one column an attribute.
    """
    names = product_names(products)
    check_sizes(len(names), per_assessor, assessors, sessions, replicates, kind)
    check_count("seed", seed, 0)
    opener = None if warm_up is None else index_of(warm_up, names, "warm-up")
    everyone_gets = None if reference is None else index_of(reference, names, "reference")
    distance = None if profile is None else sensory_distances(profile, names)
    sittings = Sittings(int(per_assessor), int(sessions), int(replicates))
    if KINDS[kind].needs_profile and distance is None:
        raise InputError(f"A {kind} design needs a profile: the products' attributes or recipes.")
    order = KINDS[kind].order(Request(len(names), sittings, int(assessors), everyone_gets, distance, seed))

    position, repeat = sittings.position, np.arange(sittings.servings) // sittings.size
    session = np.cumsum(position == 1)
    if opener is not None:
        starts = np.flatnonzero(position == 1)
        order, position = np.insert(order, starts, opener, axis=1), np.insert(position, starts, 0)
        session, repeat = (
            np.insert(session, starts, session[starts]),
            np.insert(repeat, starts, range(sessions)),
        )
    return Design(names, order, session, position, repeat, kind, seed, reference, distance)
