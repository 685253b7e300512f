"""What the kitchen needs: a tray for each sitting, the codes, and the portions to prepare."""

import numpy as np
import pandas as pd
from pandas.api.extensions import take

WARM_UP = "warm_up"


def serving_sheets(design: pd.DataFrame) -> pd.DataFrame:
    """One row a sitting, with the code and the product at each position."""
    assessor, session = design["assessor"].array.codes, design["session"].to_numpy()
    position = design["position"].to_numpy()
    begins = np.append(True, (assessor[1:] != assessor[:-1]) | (session[1:] != session[:-1]))
    sitting = begins.cumsum() - 1
    sheets = {"assessor": design["assessor"].array[begins], "session": session[begins]}
    rows = np.full((position.max() + 1, sitting[-1] + 1), -1)
    rows[position, sitting] = np.arange(len(design))
    codes = design["code"].convert_dtypes().array  # whole numbers stay whole beside a gap
    for place in np.flatnonzero(np.bincount(position)):
        for name, values in (("code", codes), ("product", design["product"].array)):
            sheets[f"{name}_{place or WARM_UP}"] = take(values, rows[place], allow_fill=True)
    return pd.DataFrame(sheets)


def portions(design: pd.DataFrame) -> pd.DataFrame:
    """The portions of each product: in all, and for each sitting if there are several."""
    names, sessions = design["product"].array.categories, int(design["session"].max())
    cell = design["product"].array.codes.astype(np.int64) * sessions + design["session"].to_numpy() - 1
    counts = np.bincount(cell, minlength=len(names) * sessions).reshape(-1, sessions)
    by_session = {f"session_{each + 1}": counts[:, each] for each in range(sessions) if sessions > 1}
    return pd.DataFrame({"product": names, "portions": counts.sum(axis=1), **by_session})
