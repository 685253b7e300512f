"""Calibrated settings as a commented scenario file. Users' names appear only as quoted values."""

import json
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from panelsim.calibration.pilot import Pilot
from panelsim.calibration.settings import NOISE_GROWTH, Settings
from panelsim.scenario.plan import USUAL_SEARCH

NOT_DETERMINED = "default; the study could not determine it"
LARGEST_SEARCH = 4000
SIZES_FOR_SEGMENTS = (100, 200, 400, 800)


class Trait(NamedTuple):
    key: str
    value: str
    meaning: str
    fitted: bool


def traits(settings: Settings) -> list[Trait]:
    """The entries of [panel.behaviour]."""
    values, noise = settings.values, settings.inconsistency
    texts = {
        "generosity": (_number(np.sqrt(values["generosity"])), "SD of generous and harsh raters' levels"),
        "scale_use": (_number(np.sqrt(values["scale_use"])), "wide and narrow use of the scale"),
        "first_bonus": (_number(values["first_bonus"]), "the first sample's bonus"),
        "mood": (_numbers([0, values["mood"]]), "drift from fresh to tired"),
        "contrast": (_number(values["contrast"]), "contrast with the previous sample"),
        "sitting_mood": (_number(np.sqrt(values["sitting_mood"])), "SD of mood between sittings"),
    }
    return [
        Trait("inconsistency", _numbers([noise, NOISE_GROWTH * noise]), "SD of noise, fresh and tired", True),
        *(Trait(key, *text, key in settings.determined) for key, text in texts.items()),
    ]


def scenario_text(
    settings: Settings, recipes: pd.DataFrame | None = None, separations: Sequence[float] = ()
) -> str:
    """`separations` gives two segments to a pilot that shows none, and a plan that asks which are found."""
    pilot = settings.pilot
    parts = [
        f"# Calibrated to {len(pilot.ratings.rating):,} ratings by {pilot.ratings.n_assessors:,} assessors. "
        "Edit it freely, then give it to panelsim plan.\n\nseed = 1",
        _products(pilot, recipes),
        _scale(settings),
        _panel(settings, separations, recipes is not None),
        _behaviour(settings),
        _design(pilot),
        _pilot(pilot),
        _plan_for_segments(pilot, separations) if separations else _plan(pilot),
        "" if separations else _pairs(settings),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _products(pilot: Pilot, recipes: pd.DataFrame | None) -> str:
    lines = ["[products]", f"names = {_quoted(pilot.names)}"]
    if recipes is not None:
        rows = (f"  {json.dumps(row)}," for row in recipes.to_numpy().tolist())
        lines += [f"ingredients = {_quoted(list(recipes))}", "amounts = [", *rows, "]"]
    return "\n".join(lines)


def _scale(settings: Settings) -> str:
    scale = settings.pilot.ratings.scale
    lines = ["[scale]", f"low = {scale.low!r}", f"high = {scale.high!r}"]
    if not scale.has_categories:
        lines.append("line = true")
    if settings.cuts is not None:
        lines += ["# Where one category ends and the next begins.", f"cuts = {_numbers(settings.cuts)}"]
    return "\n".join(lines)


def _panel(settings: Settings, separations: Sequence[float], has_recipes: bool) -> str:
    pilot, (_, personal, loadings) = settings.pilot, settings.variances
    personal, loadings = personal * settings.gain**2, loadings * settings.gain
    lines = ["[panel]", f"assessors = {pilot.ratings.n_assessors}"]
    if settings.marks is None:
        lines.append("on_ballot = false")
    lines.append(
        f"sitting = {pilot.layout.sitting}  # the numbers below are marks from a sitting of this many samples"
    )
    if has_recipes:
        lines.append("interpolate = true  # each person's likings extend smoothly to untested recipes")
    if "noise_share" not in settings.determined:
        lines.append(
            "# Too few replicates tell personal taste from noise: their sum is fitted, their split is usual."
        )
    if len(pilot.shares) == 1:
        taste = np.sqrt(personal + (loadings**2).sum(axis=0).mean())
        lines += [
            f"taste = {_number(taste)}  # SD of stable differences in taste, any segments included",
            f"segments = 2  # supposed, since none were shown\nseparation = {_number(separations[0])}"
            if separations
            else "segments = 1  # none were shown, though a study of this size can miss them",
        ]
    else:
        lines.append(
            f"personal = {_number(np.sqrt(personal))}  # SD of each person's own taste for a product"
        )
    lines.append("# Patterns of taste that products share: a row a pattern, a number a product.")
    lines.append("loadings = [" + "".join(f"\n  {_numbers(row)}," for row in loadings) + "]")
    lines.append("\n# Mean marks, with sampling noise taken out.")
    shares = np.diff(pilot.shares.cumsum().round(3), prepend=0)
    for share, liking in zip(
        shares, settings.liking if settings.marks is None else settings.marks, strict=True
    ):
        segment = ["[[panel.segments]]", f"share = {_number(share)}", "[panel.segments.liking]"]
        lines += ["[panel.means]"] if len(shares) == 1 else segment
        lines += [
            f"{_quoted(name)} = {_number(each)}" for name, each in zip(pilot.names, liking, strict=True)
        ]
        lines.append("")
    return "\n".join(lines).rstrip()


def _behaviour(settings: Settings) -> str:
    lines = [
        "[panel.behaviour]",
        'preset = "consumer"  # for all that is not here, such as the pace of fatigue',
    ]
    for key, value, meaning, fitted in traits(settings):
        lines.append(f"{key} = {value}  # {meaning}{'' if fitted else f': {NOT_DETERMINED}'}")
    if settings.cuts is not None:
        lines.append("clipping = false  # the outer cuts bound the ratings")
    return "\n".join(lines)


def _design(pilot: Pilot) -> str:
    sizes = "\n".join(f"{key} = {value}" for key, value in vars(pilot.layout).items())
    return f'[design]\nkind = "balanced"\n{sizes}'


def _pilot(pilot: Pilot) -> str:
    lines = ["[pilot]", "# Its standard errors, which a plan's chances and its range of sizes allow for."]
    errors = (f"{name} = {_number(value)}" for name, value in pilot.errors.items())
    return "\n".join([*lines, f"assessors = {pilot.ratings.n_assessors}", *errors])


def _pairs(settings: Settings) -> str:
    if settings.pair_ratios is None:
        return ""
    lines = [
        "[pilot.pairs]",
        "# For plan.pair: each pair's SD of differences in the pilot, over the scenario's.",
    ]
    names = [_quoted(name) for name in settings.pilot.names]
    for index, row in enumerate(settings.pair_ratios[1:], 1):
        ratios = (f"{name} = {ratio:.2f}" for name, ratio in zip(names[:index], row, strict=False))
        lines.append(f"{names[index]} = {{ {', '.join(ratios)} }}")
    return "\n".join(lines)


def _plan(pilot: Pilot) -> str:
    fewest = max(len(pilot.names), USUAL_SEARCH[0])  # so that any block size connects the products
    goal = "right_count" if len(pilot.shares) > 1 else "power"
    return (
        "[plan]\nreplicates = 200  # at most\n"
        f"search = [{fewest}, {LARGEST_SEARCH}]  # for the smallest panel that will do\n"
        f"difference = {_number(0.5 * pilot.unit)}  # the least difference between products that matters\n"
        f"goal = {{ {goal} = 0.8 }}\n"
        "# To show that a product is no worse than another, set goal = { parity = 0.8 } and:\n"
        f"# margin = {_number(0.4 * pilot.unit)}\n"
        "# costs = { assessor = 40, serving = 3 }"
    )


def _plan_for_segments(pilot: Pilot, separations: Sequence[float]) -> str:
    return (
        "[plan]\nreplicates = 100  # at most\ngoal = { right_count = 0.8 }\n\n[plan.vary]\n"
        f'"panel.assessors" = {sorted({max(size, len(pilot.names)) for size in SIZES_FOR_SEGMENTS})}\n'
        f'"panel.separation" = {_numbers(separations)}'
    )


def _number(value: float) -> str:
    return f"{round(float(value), 4) + 0.0:g}"


def _numbers(values: Iterable[float]) -> str:
    return f"[{', '.join(map(_number, values))}]"


def _quoted(text: object) -> str:
    """JSON's strings are TOML's too, but for one character."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", r"\u007f")
