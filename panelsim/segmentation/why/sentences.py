"""What about the products is liked, in plain sentences."""

import numpy as np

from panelsim.files.words import quoted
from panelsim.segmentation.maps.external import FEWEST_PRODUCTS
from panelsim.segmentation.why.attributes import Why

MOST_NAMED = 3
TOO_CLOSE = 0.8  # if only a closer correlation could be shown, the products are called too few


def headline(why: Why) -> str:
    shown, products = why.drivers[why.drivers["supported"]].head(MOST_NAMED), len(why.profile)
    if len(shown):
        first, others = shown.iloc[0], "; and with ".join(shown["driver"][1:])
        return (
            f"Liking is higher with {first['driver']}: by {first['effect']:.1f} points across the "
            f"{products} products (95% interval {first['low']:.1f} to {first['high']:.1f})."
            + (f" It is also higher with {others}." if others else "")
        )
    if why.least_correlation > TOO_CLOSE:
        return f"{products} products are too few to show which attributes raise the panel's mean liking."
    return f"No attribute has been shown to raise or lower the panel's liking across the {products} products."


def answer(why: Why, part: str) -> list[str]:
    drivers, said = why.drivers, [headline(why)]
    if drivers["supported"].any():
        if why.least_correlation > TOO_CLOSE:
            said.append(f"With only {len(why.profile)} products, confirm that before reformulating.")
    elif len(why.profile) >= FEWEST_PRODUCTS and drivers["low"].iloc[0] > 0:
        lead = drivers.iloc[0]
        said.append(
            f"The best lead to test on more products is {lead['driver']} "
            f"(correlation {lead['correlation']:.2f}), but it may be chance, or rest on one product."
        )
    return said + dividing(why, part)


def dividing(why: Why, part: str) -> list[str]:
    said = []
    for _, driver in why.drivers[why.drivers["divides_people"]].nsmallest(1, "divides_p_value").iterrows():
        effects, among = driver.filter(like="effect_in_group").to_numpy(float), ""
        if len(effects):
            among = (
                f": in this panel it is worth {effects.max():+.1f} points to {part} "
                f"{effects.argmax() + 1} and {effects.min():+.1f} to {part} {effects.argmin() + 1}"
            )
        said.append(f"People differ in how much they want {driver['driver']}{among}.")
    return said


def on_external_map(why: Why) -> str:
    if (external := why.external_map) is None:
        return f"A map needs at least {FEWEST_PRODUCTS} products, and attributes that vary in two directions."
    fit = external.fits.iloc[0]
    if not fit["supported"]:
        return (
            "For the whole panel, the map does not predict a product that is left out clearly better than "
            "chance, so it is drawn in grey: it describes these products, and should not guide a new one."
        )
    predicted, products = external.predict(0, external.products), why.profile.index
    gaps = why.liking[0] - predicted
    worst = np.abs(gaps).argmax()
    return (
        f"With each product left out in turn, the map predicts {fit['predicted']:.0%} of the variance in the "
        f"panel's mean liking. Predicted liking is highest near {quoted(products[predicted.argmax()])}. "
        f"The map is furthest out for {quoted(products[worst])}, which is liked {abs(gaps[worst]):.1f} "
        f"points {'more' if gaps[worst] > 0 else 'less'} than it shows."
    )
