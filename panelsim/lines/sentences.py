"""What to launch, in plain sentences."""

import pandas as pd

from panelsim.files.words import listed, quoted

CLOSE = 0.1  # a rival's chance of being the better line
# Whatever the fit says. A search that finds no taste in so few products has not shown that there is none.
FEW_PRODUCTS = 3
_UNDERSTATED = "With so few products and no replicates, much of taste looks like noise, so"


def decision(
    lines: pd.DataFrame, gains: pd.DataFrame, size: int, worthwhile: float, products: int, replicated: bool
) -> list[str]:
    line, gain = lines[lines["size"] == size], gains.iloc[size - 1]
    kept, new = line["product"][line["kept"]], line["product"][~line["kept"]]
    if kept.empty:
        said = f"Launch {listed(new, size)}{' alone' if size == 1 < len(gains) else ''}"
    else:
        said = f"Keep {listed(kept, size)}, and add {listed(new, size) if len(new) else 'nothing for now'}"
    if size == 1:
        opening = [f"{said}: its mean liking is about {gain['liking']:.1f}."]
    else:
        shares = ", ".join(f"{row.share:.0%} would take {quoted(row.product)}" for row in line.itertuples())
        opening = [
            f"{said}: {shares}.",
            f"That line is liked {gain['gain']:.2f} points more than {listed(lines['product'][:1])} alone "
            f"(95% interval {gain['low']:.2f} to {gain['high']:.2f}).",
        ]
    understated = _understates_gains(products, replicated)
    if size == len(gains):
        opening += [f"{_UNDERSTATED} the gain may well be larger."] * (understated and size > 1)
        return [*opening, f"Lines of more than {size} were not considered."] if size < products else opening
    step = gains.iloc[size]
    adds = f"{step['step']:.2f} points ({step['step_low']:.2f} to {step['step_high']:.2f})"
    if understated:
        return [
            *opening,
            f"This study cannot rule out a longer line. {_UNDERSTATED} gains are understated: another "
            f"product may add well more than the {adds} that can be shown.",
        ]
    count = "One product is" if size == 1 else f"{size} products are"
    if step["step_high"] < worthwhile or step["step_low"] > 0:
        return [*opening, f"{count} enough: another would add only {adds}."]
    return [
        *opening,
        f"{count} enough as far as this study shows: another would add {adds}, which may be nothing.",
    ]


def rivals(alternatives: pd.DataFrame) -> list[str]:
    if alternatives.empty:
        return []
    close = alternatives[alternatives["chance_better"] >= CLOSE]
    shown = (close if len(close) else alternatives).head(4)
    first, *others = (" + ".join(map(quoted, line.split(" + "))) for line in shown["line"])
    loss, chance = shown[["loss", "chance_better"]].iloc[0]
    if close.empty:
        return [f"The choice is clear: the next best, {first}, is {loss:.2f} points behind."]
    also = f" Not far behind {'come' if others[1:] else 'comes'} {', and '.join(others)}." if others else ""
    return [
        f"The choice is close: {first} is only {loss:.2f} points behind, and its chance of being the "
        f"better is {chance:.0%}.{also}"
    ]


def private_liking(replicated: bool, sizes: int, products: int) -> list[str]:
    if sizes == 1 or _understates_gains(products, replicated):  # which the decision itself says
        return []
    if replicated:
        return ["The gains include private liking for single products, as far as the replicates show any."]
    return [
        "Without replicates, a private liking for one product cannot be told from noise, so the gains "
        "leave it out."
    ]


def _understates_gains(products: int, replicated: bool) -> bool:
    return products <= FEW_PRODUCTS and not replicated
