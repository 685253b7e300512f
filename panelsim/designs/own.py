"""A user's own design, from a file or a DataFrame."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.designs.counting import NOTHING
from panelsim.designs.design import Design
from panelsim.designs.profile import sensory_distances
from panelsim.designs.request import MAX_SERVINGS_EACH, index_of, natural_order, product_names
from panelsim.files.sources import Source
from panelsim.files.words import listed, quoted
from panelsim.reading.design.servings import read_servings
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_ASSESSORS, MAX_RATINGS, check_limit

Indices = NDArray[np.intp]


def read_design(
    path: Source,
    products: Sequence[str] | None = None,
    *,
    sheet: str | int | None = None,
    profile: pd.DataFrame | None = None,
    reference: str | None = None,
    seed: int = 0,
) -> Design:
    """Read a row for each serving, or a row for each assessor with the products in serving order.

    `products` lists the names that the file may use, in the order wanted. `seed` makes blinding codes
    if the file has none. `profile` and `reference` only change how balance is measured.
    """
    servings = read_servings(path, sheet)
    labels, source = servings["assessor"].array.categories, servings.attrs["source"]
    check_limit(len(labels), MAX_ASSESSORS, "assessors")
    scored, warm_ups = (
        set(servings["product"][rows].unique())
        for rows in (servings["position"] > 0, servings["position"] == 0)
    )
    if len(scored) < 2:
        raise InputError(f"{source} has fewer than 2 scored products. A design compares at least 2.")
    extra = next(iter(warm_ups - scored - set(products or ())), None)
    names = product_names(natural_order(scored) if products is None else products)
    product = _products(servings["product"], source, (*names, *filter(None, [extra])), products is None)
    assessor = servings["assessor"].array.codes.astype(np.intp)
    session, position = servings["session"].to_numpy(), servings["position"].to_numpy()

    span = position.max() + 1
    places, serving = np.unique(session * span + position, return_inverse=True)
    check_limit(len(places), MAX_SERVINGS_EACH, "positions over all sessions")
    check_limit(len(labels) * len(places), MAX_RATINGS, "servings")
    order = np.full((len(labels), len(places)), NOTHING, np.int32)
    order[assessor, serving] = product
    sample = pd.Series((assessor * (len(names) + 1) + product) * 2 + (position == 0))
    repeat = np.zeros(order.shape, np.int64)
    repeat[assessor, serving] = sample.groupby(sample, sort=False).cumcount()
    if reference is not None and not (order == index_of(reference, names, "reference")).any(axis=1).all():
        raise InputError(
            f"Not every assessor gets {quoted(reference)}, so it is no reference. Leave that out."
        )

    own_codes = servings["code"].array if "code" in servings else None
    distance = None if profile is None else sensory_distances(profile, names)
    return Design(
        names, order, places // span, places % span, repeat, "file",
        seed, reference, distance, labels, own_codes, servings.attrs["read_as"], extra,
    )  # fmt: skip


def _products(served: pd.Series, source: str, names: tuple[str, ...], from_file: bool) -> Indices:
    index, typed = served.array.codes, served.array.categories
    among = pd.Index(names).get_indexer(typed)
    if (among < 0).any():
        unknown = int(among.argmin())
        raise InputError(
            f"Row {served.index[np.argmax(index == unknown)]} of {source} serves "
            f"{quoted(typed[unknown])}, which is not one of the products: {listed(names)}. "
            "Use the same names."
        )
    folded = typed.str.casefold()
    if from_file and folded.has_duplicates:
        alike = listed(typed[folded == folded[folded.duplicated()][0]])
        raise InputError(f"Products {alike} in {source} differ only in case. Type each name one way.")
    return among[index]
