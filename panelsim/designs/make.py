"""Making a design from its sizes, or the next wave from the ratings so far."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from panelsim.designs import request
from panelsim.designs.counting import Order
from panelsim.designs.design import SPARE, WAVE, Design
from panelsim.designs.kinds.table import KINDS
from panelsim.designs.profile import sensory_distances
from panelsim.designs.sheets.assessor_ids import checked_ids, numbered_on
from panelsim.designs.sittings import Request, Sittings
from panelsim.designs.waves.earlier import sittings_of
from panelsim.designs.waves.outlook import Outlook, TooFewRatings, outlook_after
from panelsim.files.words import listed
from panelsim.ratings.allocation import Allocation
from panelsim.ratings.coded import CodedRatings, code_ratings
from panelsim.runtime.errors import InputError, check_count


def make_design(
    products: int | Sequence[str] | None = None,
    per_assessor: int | None = None,
    assessors: int | Sequence[object] | None = None,
    *,
    kind: str = "balanced",
    profile: pd.DataFrame | None = None,
    sessions: int | None = None,
    replicates: int | None = None,
    warm_up: str | None = None,
    reference: str | None = None,
    after: pd.DataFrame | None = None,
    line_size: int = 1,
    spare: float = SPARE,
    seed: int = 0,
) -> Design:
    """Choose each assessor's products and the order in which they are served.

    `products` is a count, for P1, P2 and so on, or a list of names. `assessors` is a count or a list of
    ids. Each gets `per_assessor` products, `reference` included, `replicates` times over, split evenly over
    `sessions`. Each sitting opens with the unscored `warm_up`, which need not be one of the products. A
    sensory-informed design needs `profile`, a table with a `product` column and one column an attribute.
    `spare` is the percentage of portions to add.

    `after` is the ratings so far. It makes the next wave, which favours the products that could still be
    the best, or be in the best line of `line_size`. The products, their number for each assessor, any
    reference, the sittings and the replicates are then those of the ratings, unless given.
    """
    earlier = None if after is None else code_ratings(after)
    usual = (1, 1) if earlier is None else sittings_of(earlier)
    sessions = usual[0] if sessions is None else sessions
    replicates = usual[1] if replicates is None else replicates
    if earlier is not None:
        products, per_assessor, reference = _as_before(earlier, products, per_assessor, reference)
        if kind not in ("balanced", "complete"):
            raise InputError(
                f"The ratings so far decide the next wave, so it cannot be {kind}. Leave that out."
            )
    elif line_size != 1:
        raise InputError(
            "A line's size matters only to a later wave. Give the ratings so far, or leave it out."
        )
    if products is None or assessors is None:
        raise InputError("A design needs its products and its assessors, each as a count or a list.")
    names = request.product_names(products)
    taken = () if after is None else after["assessor"].astype("category").cat.categories.astype(str)
    labels = checked_ids(assessors, taken) if pd.api.types.is_list_like(assessors) else None  # type: ignore[arg-type]
    count, size = check_count("assessors", assessors if labels is None else len(labels)), per_assessor
    size = len(names) if size is None else size
    request.check_sizes(len(names), size, count, sessions, replicates, kind)
    check_count("seed", seed, 0)
    everyone_gets = None if reference is None else request.index_of(reference, names, "reference")
    distance = None if profile is None else sensory_distances(profile, names)
    sittings = Sittings(int(size), int(sessions), int(replicates))
    asked = Request(len(names), sittings, int(count), everyone_gets, distance, seed)

    if after is not None and earlier is not None:
        request.check_line_size(line_size, len(names))
        outlook = outlook_after(after, earlier, names, sittings.size, line_size, seed)
        design = replace(
            laid_out(names, _next_wave(outlook, asked), sittings, warm_up, WAVE), outlook=outlook
        )
        labels = numbered_on(pd.Index(taken), count) if labels is None else labels
    else:
        request.check_connectable(len(names), size, count)
        if KINDS[kind].needs_profile and distance is None:
            raise InputError(f"A {kind} design needs a profile: the products' attributes or recipes.")
        design = laid_out(names, KINDS[kind].order(asked), sittings, warm_up, kind)
    return replace(design, seed=seed, reference=reference, distance=distance, labels=labels, spare=spare)


def _next_wave(outlook: Outlook, asked: Request) -> Order:
    from panelsim.designs.waves.uneven import servings_due, uneven_order  # loads numba

    if asked.sittings.size == asked.products:
        return KINDS["complete"].order(asked)
    counts = servings_due(outlook.claim, asked.sittings.size, asked.assessors, asked.reference)
    rng = np.random.default_rng([asked.seed, outlook.n_assessors])
    return uneven_order(counts, asked.sittings, asked.assessors, rng)


def laid_out(
    names: tuple[str, ...], order: Order, sittings: Sittings, warm_up: str | None, kind: str
) -> Design:
    """The design whose scored servings are `order`."""
    position, repeat = sittings.position, np.arange(sittings.servings) // sittings.size
    session, extra = np.cumsum(position == 1), warm_up if request.is_extra_warm_up(warm_up, names) else None
    if warm_up is not None:
        starts = np.flatnonzero(position == 1)
        order = np.insert(order, starts, (*names, warm_up).index(warm_up), axis=1)
        position, repeat = np.insert(position, starts, 0), np.insert(repeat, starts, range(len(starts)))
        session = np.insert(session, starts, session[starts])
    return Design(names, order, session, position, repeat, kind, extra_warm_up=extra)


def _as_before(
    ratings: CodedRatings, products: int | Sequence[str] | None, size: int | None, reference: str | None
) -> tuple[tuple[str, ...], int, str | None]:
    rated, allocation = ratings.products.astype(str), Allocation(ratings)
    known = request.natural_order([*rated, *ratings.unrated_products.astype(str)])
    names = request.product_names(
        known if products is None or np.array_equal(products, len(known)) else products
    )
    if rated.isin(names).sum() < 2:
        raise TooFewRatings(
            f"The ratings so far are of {listed(rated)}, and the next wave must have at least 2 of those. "
            "Use the same names, or leave the products out."
        )
    for name in set(names) - set(known):
        for alike in rated[rated.str.casefold() == name.casefold()]:
            raise InputError(f"The product {name!r} is {alike!r} in the ratings. Type it the same way.")
    always = rated[allocation.references & rated.isin(names)]
    if reference is None and len(always) == 1:
        reference = always[0]
    return names, min(allocation.block_size, len(names)) if size is None else size, reference
