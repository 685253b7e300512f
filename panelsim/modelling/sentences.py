"""The models' answer in words."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from panelsim.files.words import listed, quoted
from panelsim.modelling.checking import Verdict
from panelsim.modelling.drivers import DIPS, LOWERS, PEAKS, RAISES
from panelsim.modelling.formula import decimals_for
from panelsim.modelling.groups import Group
from panelsim.modelling.region import Region
from panelsim.ratings.drivers import find_drivers
from panelsim.ratings.table import Scale

MOST_NAMED = 8  # ingredients of a recipe
MOST_DRIVERS, MOST_DIVISIONS = 3, 2

_OF_RECIPES = {
    RAISES: "More {name} raises liking, by {effect}",
    LOWERS: "More {name} lowers liking, by {effect}",
    PEAKS: "Liking peaks near {best} of {name}: at {worst} it is lower by {effect}",
    DIPS: "Liking dips near {worst} of {name}: at {best} it is higher by {effect}",
}
_OF_PROFILES = {
    RAISES: "Products higher in {name} are liked more, by {effect}",
    LOWERS: "Products higher in {name} are liked less, by {effect}",
    PEAKS: "Products near {best} in {name} are liked most: at {worst} liking is lower by {effect}",
    DIPS: "Products near {worst} in {name} are liked least: at {best} liking is higher by {effect}",
}


@dataclass(frozen=True)
class Wording:
    scale: Scale
    tested: pd.DataFrame
    from_profile: bool

    @property
    def _kind(self) -> str:
        return "profile" if self.from_profile else "recipe"

    def _points(self, value: float) -> str:
        places = 2 if self.scale.high - self.scale.low < 4 else 1
        return f"{round(value, places) + 0.0:.{places}f}"

    def _interval(self, low: float, high: float) -> str:
        return "" if np.isnan(low) else f" (90% interval {self._points(low)} to {self._points(high)})"

    def _level(self, name: str, level: float) -> str:
        return f"{round(level, decimals_for(np.ptp(self.tested[name]) / 15)):g}"

    def drivers(self, clear: pd.DataFrame, divisions: pd.DataFrame) -> str:
        """`clear` holds the panel's other drivers whose direction is known. Both have the strongest first."""
        named = set[str]()

        def strongest(table: pd.DataFrame, most: int, wording: Callable[[pd.Series], str]) -> list[str]:
            said = list[str]()
            for _, row in table.iterrows():
                if row["ingredient"] not in named and len(said) < most:
                    company = self._company(row["ingredient"])
                    said.append(wording(row) + _along(company))
                    named.update([row["ingredient"], *company.index])
            return said

        said = strongest(divisions, MOST_DIVISIONS, self._division)
        if others := [name for name in divisions["ingredient"] if name not in named]:
            said.append(f"The panel is also divided on {listed(others, 4)}.")
        said += strongest(clear, MOST_DRIVERS, self._driver)
        return " ".join(said) or f"No one part of the {self._kind} clearly moves the panel's mean liking."

    def _driver(self, driver: pd.Series) -> str:
        name, direction = driver["ingredient"], driver["direction"]
        best, worst = (self._level(name, driver[end]) for end in ("best_level", "worst_level"))
        span = " over the tested range" * (direction in (RAISES, LOWERS))
        effect = f"{self._points(driver['effect'])} points{span}"
        effect += self._interval(driver["low"], driver["high"])
        pattern = (_OF_PROFILES if self.from_profile else _OF_RECIPES)[direction]
        return pattern.format(name=name, effect=effect, best=best, worst=worst)

    def _division(self, row: pd.Series) -> str:
        name = row["ingredient"]
        low, high = (self._level(name, row[side]) for side in ("low_level", "high_level"))
        return (
            f"The panel is divided on {name}, so its average misleads: about {row['high_share']:.0%} of "
            f"assessors prefer a level of {high} to {low}, by {self._points(row['high_gain'])} points, and "
            f"about {row['low_share']:.0%} prefer {low}, by {self._points(row['low_gain'])}"
        )

    def compromise(self, segmented: bool) -> str:
        said = "What suits a divided panel best on average may suit one side badly."
        if segmented:
            return f"{said} The tables also follow each group on its own."
        return f"{said} To follow each side, run panelsim segment and give its segments.csv to --segments."

    def _company(self, name: str) -> pd.Series:
        """The attributes that rise (1) or fall (-1) with this one."""
        bundles = [each.signs for each in find_drivers(self.tested)] if self.from_profile else []
        signs = pd.Series(next((each for each in bundles if name in each), {name: 1}))
        return (signs * signs[name]).drop(name)

    def _recipe(self, row: pd.Series, file: str) -> str:
        names = self.tested.columns
        amounts = ", ".join(
            f"{name} {amount:g}" for name, amount in zip(names, row.iloc[-len(names) :], strict=True)
        )
        liking = f"{self._points(row['liking'])}{self._interval(row['low'], row['high'])}"
        return (
            f"{amounts if len(names) <= MOST_NAMED else f'in {file}'}, with a predicted liking of {liking}."
        )

    def best(self, best: pd.Series) -> str:
        return (
            f"The best recipe within the tested region is {self._recipe(best, 'best_recipes.csv')} "
            f"The best of the tested products, product {quoted(best['best_tested'])}, is predicted at "
            f"{self._points(best['best_tested_liking'])}."
        )

    def chosen(self, chosen: pd.Series, best: pd.Series) -> str:
        said, count = ["No limit of yours rules that recipe out."], self.tested.shape[1]
        if chosen.iloc[-count:].tolist() != best.iloc[-count:].tolist():
            interval = self._interval(chosen["loss_low"], chosen["loss_high"])
            said = [
                f"Within your limits the best recipe is {self._recipe(chosen, 'chosen_recipes.csv')}",
                f"Keeping to the limits loses {self._points(chosen['loss'])} points{interval}.",
            ]
        figures = chosen.iloc[:-count]
        if "current" in figures:
            gain, low, high = chosen["gain"], chosen["gain_low"], chosen["gain_high"]
            size = f"{self._points(abs(gain))} points {'less' if gain < 0 else 'more'}"
            said.append(
                f"The recipe is liked {size} than the current product, {quoted(chosen['current'])}"
                f"{self._interval(*((-high, -low) if gain < 0 else (low, high)))}"
                f"{', which is no clear difference' * bool(low <= 0 <= high)}."
            )
        if "cost" in figures:
            said.append(f"The recipe costs {chosen['cost']:.4g}.")
        if "current_cost" in figures:
            said.append(f"The current product costs {chosen['current_cost']:.4g}.")
        return " ".join(said)

    def _errors(self, verdict: Verdict) -> str:
        return (
            "Asked for the ratings of products that were hidden from them, the formulas were typically off "
            f"by {verdict.formulas:.2f} points (RMSE). A guess that ignores the {self._kind} was off by "
            f"{verdict.guess:.2f}."
        )

    def success(self, verdict: Verdict) -> str:
        return f"The formulas clearly beat a guess. {self._errors(verdict)}"

    def failure(self, verdict: Verdict) -> str:
        if math.isnan(verdict.formulas):
            return "There are too few ratings to check the formulas, so do not rely on them."
        doubt = "not clearly better" if verdict.formulas < verdict.guess else "no better"
        guesses = "curves" if self.from_profile else "curves and recipes"
        return (
            f"The formulas failed their check, so do not rely on them: for a new product they are {doubt} "
            f"than a guess. {self._errors(verdict)} No driver is named, and the {guesses} in the tables are "
            "guesses too."
        )

    def cautions(self, region: Region, groups: Sequence[Group]) -> list[str]:
        said = []
        if self.from_profile:
            said.append(
                "Attributes were measured, not set, so they show what goes with liking, not its cause."
            )
        elif len(region.entangled):
            said.append(
                f"The tested recipes never varied {listed(self.tested.columns[region.entangled])} "
                "independently, so an effect credited to one of these may belong to another."
            )
        if not groups[-1].is_segment:
            said.append(
                "The groups in the curves and tables are working groups, cut through a spread of tastes. "
                "They are not distinct segments."
            )
        return said


def _along(company: pd.Series) -> str:
    sides = {"higher": company.index[company > 0], "lower": company.index[company < 0]}
    ways = ", and ".join(f"{way} in {listed(names, 4)}" for way, names in sides.items() if len(names))
    return f". Products high in it are also {ways}, so these count as one driver." if ways else "."
