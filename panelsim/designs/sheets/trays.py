"""What the kitchen needs: a tray for each sitting, the codes, and the portions to prepare.

Also what a data-collection system imports: codes or sample numbers alone, with their key.
"""

import numpy as np
import pandas as pd
from pandas.api.extensions import take

WARM_UP = "warm_up"


def field_sheets(design: pd.DataFrame, spare: float) -> dict[str, pd.DataFrame]:
    numbered = design.assign(sample=_sample_numbers(design))
    key = _key(numbered, spare)
    return {
        "serving_sheets": _by_sitting(design, "code", "product"),
        "serving_codes": _by_sitting(design, "code"),
        "serving_numbers": _by_sitting(numbered, "sample"),
        "key": key,
        "portions": _portions(key, design["product"].array.categories),
    }


def _key(numbered: pd.DataFrame, spare: float) -> pd.DataFrame:
    """One row for each code of each sitting. A spare cup needs a code, so spares are counted here."""
    cups = numbered.assign(warm_up=numbered["position"] == 0)
    key = cups.groupby(["session", "sample", "product", "code", "warm_up"], observed=True).size()
    spares = np.ceil((key * spare / 100).round(9)).astype(int)
    return pd.DataFrame({"portions": key, "spares": spares}).reset_index()


def _sample_numbers(design: pd.DataFrame) -> pd.Series:
    """From 1 in each sitting: the products in order, then any that come again, then the warm-up."""
    count, product = len(design["product"].array.categories), design["product"].array.codes
    is_warm_up = (design["position"] == 0).to_numpy()
    cup = pd.Series((design["assessor"].array.codes.astype(np.int64) * count + product) * 2 + is_warm_up)
    again = cup.groupby(cup, sort=False).cumcount()
    sample = np.where(is_warm_up, again.max() + 1, again) * count + product
    return pd.Series(sample).groupby(design["session"]).rank(method="dense").astype(np.int64)


def _by_sitting(design: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """One row a sitting, with these columns at each position."""
    assessor, session = design["assessor"].array.codes, design["session"].to_numpy()
    position = design["position"].to_numpy()
    begins = np.append(True, (assessor[1:] != assessor[:-1]) | (session[1:] != session[:-1]))
    sitting = begins.cumsum() - 1
    sheets = {"assessor": design["assessor"].array[begins], "session": session[begins]}
    rows = np.full((position.max() + 1, sitting[-1] + 1), -1)
    rows[position, sitting] = np.arange(len(design))
    values = {name: design[name].convert_dtypes().array for name in columns}  # whole beside a gap too
    for place in np.flatnonzero(np.bincount(position)):
        for name in columns:
            sheets[f"{name}_{place or WARM_UP}"] = take(values[name], rows[place], allow_fill=True)
    return pd.DataFrame(sheets)


def _portions(key: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """The portions of each product: in all, for each sitting if there are several, and with spares."""
    counts = key.pivot_table("portions", "product", "session", "sum", fill_value=0, observed=False)
    served, spares = counts.sum(axis=1), key.groupby("product", observed=False)["spares"].sum()
    by_session = {f"session_{each}": counts[each] for each in counts if counts.shape[1] > 1}
    table = pd.DataFrame({"portions": served, **by_session, "spares": spares, "to_prepare": served + spares})
    return table.reset_index(drop=True).assign(product=names)[["product", *table]]
