"""One assessor with a known map rates given recipes: the experiment in section 4 of Noel et al."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from panelsim.designs.design import Design
from panelsim.maps.sensory_map import SensoryMap
from panelsim.panel.study import simulate
from panelsim.scenario.scenario import Scenario


def rate_recipes(
    sensory_map: SensoryMap, levels: ArrayLike, behaviour: str | dict[str, Any] = "ideal", seed: int = 0
) -> pd.DataFrame:
    """The truth and the rating, on the 9-point scale, for each row of `levels`, served in that order."""
    scenario = Scenario(
        products={"amounts": np.asarray(levels, float)},
        panel={"assessors": 1, "map": sensory_map, "personal": 0, "behaviour": behaviour},
    )
    served = np.arange(scenario.products.count)
    order, session = served[None].astype(np.int32), np.ones_like(served)
    design = Design(scenario.products.names, order, session, served + 1, 0 * served, "file")
    study = simulate(scenario, seed, design=design)
    return study.truth.assign(rating=study.responses["rating"]).drop(columns=["assessor", "session"])
