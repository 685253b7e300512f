"""The sections on what about the products is liked."""

import pandas as pd

from panelsim.ratings.drivers import TOGETHER
from panelsim.report.findings import Section
from panelsim.segmentation.maps.plots import plot_external_map, plot_group_maps
from panelsim.segmentation.result import Segmentation
from panelsim.segmentation.why.attributes import Why
from panelsim.segmentation.why.sentences import on_external_map

METHOD = (
    f"Attributes that all correlate at {TOGETHER} or more, up or down, make one driver. The evidence for a "
    "driver lies in the number of products, not of assessors, so it was tested by shuffling the products, "
    "allowing for the number of drivers. The sensory map is a vector, circular or quadratic surface, "
    "whichever best predicts products that are left out, with at least two products for each term."
)


def sections(found: Segmentation, why: Why) -> list[Section]:
    drivers = (
        "The effect is the change in mean liking from the product that has least of a driver to the one that "
        "has most, with a 95% interval for that driver alone. "
        f"With {len(why.profile)} products, a correlation must be about {why.least_correlation:.2f} to stand "
        "out from chance, and a driver counts only if "
        "it does not rest on one product. attributes.csv has every attribute.\n"
        "A driver need not be the cause, since attributes that moved together cannot be told apart."
    )
    if found.n_groups > 1:
        drivers += (
            f" The {found.part}s were formed from the same ratings, which exaggerates how much their effects "
            "differ. Only a driver that divides people is known to matter more to some than to others."
        )
    table = _drivers(why.drivers.assign(driver=why.in_full()), found.part)
    return [Section("Which attributes go with liking", drivers, table=table), *_external(found, why)]


def _drivers(drivers: pd.DataFrame, part: str) -> pd.DataFrame:
    effects = [
        f"{row.effect:.1f}"
        + ("" if pd.isna(row.low) else f" ({row.low:.1f} to {row.high:.1f})".replace(" ", "\xa0"))
        for row in drivers.itertuples()
    ]
    table = drivers[["driver", "effect", "correlation", "supported", "divides_people"]].assign(effect=effects)
    table = table.rename(columns={"supported": "shown to raise liking"})
    groups = drivers.filter(like="effect_in_group").map("{:+.1f}".format)
    return table.join(groups).rename(
        columns=lambda name: name.replace("effect_in_group", part).replace("_", " ")
    )


def _external(found: Segmentation, why: Why) -> list[Section]:
    title, external = "Predicted liking over the sensory space", why.external_map
    if external is None:
        return [Section(title, on_external_map(why))]
    products, scale = why.profile.index.tolist(), found.fitted.ratings.scale
    text = f"Products that lie close together are perceived alike. {on_external_map(why)}"
    shown = [Section(title, text, plot_external_map(external, products, scale))]
    if groups := [group for group in external.fits.index[1:] if external.fits["supported"][group]]:
        text = (
            f"The same space, for each {found.part} whose liking of a product left out it clearly predicts. "
            "Only the best and least liked products are named."
        )
        figure = plot_group_maps(external, products, scale, found.part, groups)
        shown.append(Section(f"The sensory space by {found.part}", text, figure))
    return shown
