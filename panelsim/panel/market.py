"""True means for everyone who might be recruited, when assessors have tastes of their own."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from panelsim.maps.responses import Array
from panelsim.panel.cohorts import Classes
from panelsim.panel.panel import Panel

PEOPLE = 2000


def market_means(panel: Panel, liking: Array, drawn_from: Classes | None) -> Array:
    """Segments by products. More people of the same classes are asked, where that can be done.

    The scenario's means are known exactly, so they correct the part of the sampling error that goes with
    its own tastes. So a product whose liking is unchanged keeps its mean exactly.
    """
    scenario = panel.settings
    if drawn_from is not None and len(liking) < PEOPLE:
        larger = scenario.resolved(panel=scenario.panel.resolved(assessors=PEOPLE))
        order = np.resize(panel.design.order, (PEOPLE, len(panel.design.session)))
        with suppress(LookupError):  # a class may hold a table of just this panel's people
            others = Panel(
                larger, assessors=drawn_from, design=replace(panel.design, order=order, labels=None)
            )
            panel, liking = others, others.true_liking()
    own, usual = scenario.as_marked(liking), scenario.as_marked(panel.people.as_recruited())
    own_gaps, usual_gaps = own - own.mean(axis=0), usual - usual.mean(axis=0)
    slope = (own_gaps * usual_gaps).sum(axis=0) / ((usual_gaps**2).sum(axis=0) + 1e-12)
    means = slope * scenario.segment_means
    for segment, row in enumerate(means):
        members = panel.people.segment == segment
        row += (own - slope * usual)[members if members.any() else ~members].mean(axis=0)
    return means
