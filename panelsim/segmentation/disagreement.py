"""How much people disagree about each product, and how much of that is taste."""

import numpy as np
import pandas as pd

from panelsim.segmentation.means import Array
from panelsim.segmentation.method import Method

MARKET_CELLS = 50_000


def disagreement(fitted: Method, adjusted: Array) -> pd.DataFrame:
    """A row a product, the most divisive first. SDs are in points, beside each person's own mean."""
    products = adjusted.shape[1]
    left = adjusted - np.nanmean(adjusted, axis=0)
    left -= np.nanmean(left, axis=1, keepdims=True)
    # Centring on a few ratings hides more of each than centring on all products would.
    rated = ~np.isnan(left)
    kept = (rated * (1 - 1 / rated.sum(axis=1, keepdims=True))).sum(axis=0) / (1 - 1 / products)
    total = np.sqrt(np.nansum(left**2, axis=0) / np.maximum(kept, 0.5))
    taste = np.zeros(products)
    if fitted.verdict != "alike":
        rng = np.random.default_rng([fitted.seed, 4])
        within, size = fitted.population.within, max(MARKET_CELLS // products, 500)
        market = within.market(within.settled[1], size, rng) + fitted.population.between(size, rng)
        taste = (market - market.mean(axis=1, keepdims=True)).std(axis=0)
    low_share = pd.Series({split.product: split.low_share for split in fitted.splits}, dtype=float)
    table = pd.DataFrame(
        {"product": fitted.ratings.products, "sd": total, "taste_sd": np.minimum(taste, total)}
    )
    table = table.assign(splits_in_two=table.index.isin(low_share.index), low_share=low_share)
    return table.sort_values(["taste_sd", "sd"], ascending=False, kind="stable", ignore_index=True).round(4)
