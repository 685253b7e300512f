"""`calibrate`, and its result."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from panelsim.calibration.matching import large_panel, match
from panelsim.calibration.pilot import Pilot, category_counts
from panelsim.calibration.settings import Settings
from panelsim.calibration.statistics import Statistics, measure
from panelsim.calibration.writing import NOT_DETERMINED, scenario_text, traits
from panelsim.maps.population import separation
from panelsim.modelling.recipes import Recipes, levels_of, recipe_table
from panelsim.ratings.coded import code_ratings
from panelsim.ratings.sentences import cautions
from panelsim.report.result import Result, accounts_for_its_files
from panelsim.runtime.errors import InputError, check_count
from panelsim.scenario.reach import shortfalls
from panelsim.scenario.scenario import Scenario

if TYPE_CHECKING:
    from matplotlib.figure import Figure

CLOSE = 0.15  # points of the 9-point scale
CLOSE_SHARE = 0.05
SEPARATIONS = (1.0, 1.5, 2.0, 2.5)  # points of the 9-point scale
ROOMS = (1, 0.8, 0.6, 0.4, 0.2, 0.1, 0.04)  # shares of those, tried in turn


@accounts_for_its_files
def calibrate(ratings: pd.DataFrame, products: Recipes | None = None, *, seed: int = 0) -> Calibration:
    """Fit a scenario to a pilot or an earlier study. `products`, their recipes, are carried into it."""
    seed, recipes = check_count("seed", seed, 0), None
    if products is not None:
        rated = code_ratings(ratings).products
        table = recipe_table(products, rated=rated)
        recipes = pd.DataFrame(levels_of(rated, table), columns=table.columns)
    settings = match(Pilot(ratings, seed), seed)
    return Calibration(settings, recipes, seed)


@dataclass(frozen=True, repr=False, eq=False)
class Calibration(Result):
    settings: Settings
    recipes: pd.DataFrame | None
    seed: int

    @cached_property
    def text(self) -> str:
        """scenario.toml."""
        return scenario_text(self.settings, self.recipes)

    @cached_property
    def segments_text(self) -> str | None:
        """find_segments.toml, for a study that shows none. Marks crowded at one end leave them less room."""
        if len(self.settings.liking) > 1:
            return None
        for room in ROOMS:
            separations = [round(room * each * self.settings.pilot.unit, 3) for each in SEPARATIONS]
            widest = {"panel.segments": 2, "panel.separation": separations[-1]}
            with suppress(InputError):
                missed = shortfalls(self.scenario.with_values(widest))
                if all(each.key != "panel.separation" for each in missed):
                    break
        return scenario_text(self.settings, self.recipes, separations)

    @cached_property
    def scenario(self) -> Scenario:
        return Scenario(**tomllib.loads(self.text))

    @cached_property
    def behaviour(self) -> pd.DataFrame:
        """Each value under [panel.behaviour], and whether the study determined it."""
        table = pd.DataFrame(traits(self.settings))
        return table.assign(source=np.where(table.pop("fitted"), "fitted", NOT_DETERMINED))

    @cached_property
    def fit(self) -> pd.DataFrame:
        """The study's statistics beside those of a fresh panel simulated from the scenario."""
        real, simulated = self.settings.pilot.statistics, measure(code_ratings(self._simulated))
        table = pd.DataFrame({"study": readable(real), "simulated": readable(simulated)}).dropna()
        return table.rename_axis("statistic").reset_index().round(3)

    @cached_property
    def category_shares(self) -> pd.DataFrame:
        pilot, scale = self.settings.pilot, self.settings.pilot.ratings.scale
        real = category_counts(pilot.ratings.rating, scale)
        simulated = category_counts(self._simulated["rating"].to_numpy(), scale)
        margin = 0 if scale.has_categories else (scale.high - scale.low) / len(real) / 2
        ratings = np.linspace(scale.low + margin, scale.high - margin, len(real))
        shares = {"study": real / real.sum(), "simulated": simulated / simulated.sum()}
        return pd.DataFrame({"rating": ratings, **shares}).round(4)

    @property
    def left_at_default(self) -> list[str]:
        keys = [trait.key for trait in traits(self.settings) if not trait.fitted]
        return keys if "noise_share" in self.settings.determined else [*keys, "the split of noise and taste"]

    @cached_property
    def _simulated(self) -> pd.DataFrame:
        return large_panel(self.settings, self.seed + 1).responses

    def answer(self) -> list[str]:
        pilot, segments = self.settings.pilot, len(self.settings.liking)
        fit = self.fit.set_index("statistic").loc[["mean", "residual SD"]]
        gap = np.abs(fit["study"] - fit["simulated"]).max()
        shares = np.abs(self.category_shares["study"] - self.category_shares["simulated"]).max()
        close = gap <= CLOSE * pilot.unit and (shares <= CLOSE_SHARE or len(pilot.ratings.rating) < 500)
        tastes = f"It has {segments} segments, {self.summary()['separation']:.1f} points apart."
        if segments == 1:
            tastes = (
                "It has no segments, since none were shown, though a study of this size can miss them. "
                "To learn how far apart they would have to be for each size of panel to find them, give "
                "find_segments.toml to plan."
            )
        if not pilot.products_differ:
            tastes += " The products' differences could be chance, so their means were drawn close together."
        return [
            f"A panel simulated from the scenario {'' if close else 'only roughly '}matches the study: "
            f"mean and residual SD within {max(gap, 0.01):.2f} points, and the share of each rating within "
            f"{100 * shares:.1f} percentage points.",
            tastes,
            f"The study fixes the spread of people's marks to within about "
            f"{1.645 * pilot.errors['spread_error']:.0%}, and plans from this scenario allow for that.",
            "The study could not determine these, which were left at their defaults: "
            f"{', '.join([*self.left_at_default, 'the pace of fatigue']).replace('_', ' ')}.",
            *cautions(pilot.comparison.confounding, pilot.ratings.scale),
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        return {"fit": self.fit, "behaviour": self.behaviour, "category_shares": self.category_shares}

    def summary(self) -> dict[str, Any]:
        return {
            "n_segments": len(self.settings.liking),
            "separation": separation(self.scenario.segment_means),
            "product_sd": float(self.scenario.product_means.std(ddof=1)),
            "left_at_default": self.left_at_default,
        }

    def plot(self) -> Figure:
        """The share of each rating, in the study and in simulation."""
        from panelsim.calibration.plots import plot_shares

        return plot_shares(self.category_shares)


def readable(statistics: Statistics) -> dict[str, float]:
    """By name, with variances as SDs."""
    named = {name.replace("_", " "): estimate.value for name, estimate in vars(statistics).items()}
    return {
        name.replace("variance", "SD"): np.sqrt(np.maximum(value, 0)) if "variance" in name else value
        for name, value in named.items()
    }
