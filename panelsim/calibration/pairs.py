"""How much people disagree about each pair in a pilot, beside those of the scenario fitted to it.

The scenario draws pairs towards the usual. A user names a pair because it is special, as a reformulation and
its original are, so a plan for it goes by what the pilot shows for that very pair.
"""

import numpy as np
import pandas as pd

from panelsim.calibration.patterns import MOST_PRODUCTS
from panelsim.calibration.pilot import Array, Pilot
from panelsim.comparison.compare import Comparison, compare

MOST_RATIO = 4.0


def pair_ratios(pilot: Pilot, simulated: pd.DataFrame) -> Array | None:
    """Products by products: the pilot's SD of the pair's differences, over that in `simulated`."""
    if not 2 < len(pilot.names) <= MOST_PRODUCTS:
        return None
    real, fitted = (_spreads(each, pilot.names) for each in (pilot.comparison, compare(simulated)))
    return np.nan_to_num(real / fitted, nan=1).clip(1 / MOST_RATIO, MOST_RATIO)


def _spreads(comparison: Comparison, names: tuple[str, ...]) -> Array:
    """Each pair's standard error, freed of how often the two were served, and relative to all pairs'."""
    products, pairs = comparison.ratings.products, comparison.pairs
    rated = (comparison.ratings.cell_totals() > 0).astype(float)
    information = np.diag(rated.sum(axis=0)) - (rated.T / rated.sum(axis=1).clip(1)) @ rated
    inverse = np.linalg.pinv(information + 1)  # a constant leaves differences as they are
    first, second = (products.get_indexer(pairs[column]) for column in ("product", "other"))
    by_design = inverse[first, first] + inverse[second, second] - 2 * inverse[first, second]
    variances = np.full(inverse.shape, np.nan)
    variances[first, second] = variances[second, first] = pairs["standard_error"] ** 2 / by_design
    order = products.astype(str).get_indexer(pd.Index(names))
    return np.sqrt(variances / (variances[first, second].mean() or np.nan))[np.ix_(order, order)]
