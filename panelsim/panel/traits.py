"""How assessors differ in the way they rate, as opposed to what they like."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from panelsim.panel.streams import Streams
from panelsim.scenario.behaviour import EVOLVING, PROPORTIONAL, Behaviour


def draw_traits(behaviour: Behaviour, streams: Streams) -> dict[str, Any]:
    """An array over the panel for each trait that varies."""

    def offset(source: str, sd: float) -> NDArray[np.float64]:
        return sd * streams.draw("standard_normal", source)

    def factor(source: str, sd: float) -> NDArray[np.float64]:
        """Log-normal with a mean of 1, so that variety leaves the average assessor as stated."""
        return np.exp(offset(source, sd) - sd**2 / 2)

    traits: dict[str, Any] = {"tau": behaviour.tau}
    for name in EVOLVING:
        if between := getattr(behaviour, name).between:
            traits[name] = (factor if name in PROPORTIONAL else offset)(name, between)
    if behaviour.tau_between:
        traits["tau"] *= factor("tau", behaviour.tau_between)
    if behaviour.scale_use:
        traits["scale_use"] = factor("scale_use", behaviour.scale_use)
    if behaviour.careless:
        traits["careless"] = streams.draw("random", "careless") < behaviour.careless
    return traits


def servings_before_leaving(behaviour: Behaviour, streams: Streams, servings: int) -> NDArray[np.intp] | None:
    """A dropout is equally likely to leave after any serving but the last."""
    if not behaviour.dropout:
        return None
    stays = 1 + (streams.draw("random", "leaving") * (servings - 1)).astype(np.intp)
    return np.where(streams.draw("random", "dropout") < behaviour.dropout, stays, servings)
