"""Running a scenario, and the study that comes of it: its ratings beside the truth."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.designs.design import Design
from panelsim.maps.population import separation
from panelsim.panel.assessor import Assessor
from panelsim.panel.panel import Panel
from panelsim.ratings.table import scale_of, with_scale
from panelsim.report.result import Result
from panelsim.runtime.limits import MAX_RATINGS, check_limit
from panelsim.scenario.load import ScenarioSource

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def simulate(
    scenario: ScenarioSource,
    seed: int | None = None,
    *,
    assessors: type[Assessor] | Mapping[type[Assessor], float] = Assessor,
    stages: bool = False,
    design: Design | None = None,
) -> "Study":
    """Run one study. The scenario's seed fixes the products and the segments' tastes, and `seed` draws
    the assessors and their noise.

    `assessors` is a subclass of Assessor for everyone, or subclasses with their shares of the panel.
    `stages` adds the value after every distortion to the truth. `design` replaces the scenario's own.
    """
    panel = Panel(scenario, seed, assessors=assessors, stages=stages, design=design)
    panel.run_model()
    return Study(panel, release=True)


class Study(Result):
    """What a panel has done so far. `responses` and `truth` have one row for each rating that was given."""

    def __init__(self, panel: Panel, *, release: bool = False) -> None:
        """`release` lets go of the panel's log as it is copied, which halves the memory needed."""
        self.scenario, self.seed, self.design = panel.scenario, panel.seed, panel.design
        self._people, self._traits = panel.people, panel.traits
        answered, done, design = panel.answered(), panel.servings_done, panel.design
        rows = slice(None) if answered.all() else answered.ravel()
        log = panel.log if release else dict(panel.log)

        def long(values: NDArray[Any]) -> NDArray[Any]:
            return np.broadcast_to(values, answered.shape).flatten()[rows]

        keys = {
            "assessor": _labelled(long(np.arange(len(answered), dtype=np.int32)[:, None]), design.assessors),
            "session": long(design.session[:done]),
            "position": long(design.position[:done]),
            "product": _labelled(long(design.order[:, :done]), pd.Index(design.products)),
        }
        table = pd.DataFrame(keys | {name: long(log.pop(name)[:done].T) for name in list(log)}, copy=False)
        self.responses = with_scale(table[[*keys, "rating"]], panel.scale.low, panel.scale.high)
        del table["rating"]
        self.truth: pd.DataFrame = table

    @property
    def assessors(self) -> pd.DataFrame:
        """Each assessor's segment, from 1, and the traits in which this panel's people differ."""
        traits = {name: each for name, each in self._traits.items() if np.ndim(each) and name != "level"}
        if self.scenario.panel.behaviour.generosity:
            traits = {"generosity": self._people.generosity, **traits}
        return pd.DataFrame(
            {"assessor": self.design.assessors, "segment": self._people.segment + 1, **traits}
        )

    @property
    def products(self) -> pd.DataFrame:
        return self.scenario.recipes.table()

    @property
    def liking(self) -> pd.DataFrame:
        """Assessors by products: true liking, tasted or not."""
        liking = self._people.liking + self.scenario.scale.middle
        return pd.DataFrame(
            liking, self.design.assessors.rename("assessor"), pd.Index(self.design.products, name="product")
        )

    def true_liking(self, recipes: Any = None) -> pd.DataFrame:
        """Assessor, product and liking, for the study's own products or for other recipes.

        `recipes` is a table or a file with a column for each ingredient, in the products' units.
        """
        names, liking = self.liking_of(recipes)
        assessor, product = np.indices(liking.shape, np.int32).reshape(2, -1)
        columns = {
            "assessor": _labelled(assessor, self.design.assessors),
            "product": _labelled(product, names),
        }
        return pd.DataFrame(columns | {"liking": liking.ravel()}, copy=False)

    def liking_of(self, recipes: Any, first: int | None = None) -> tuple[pd.Index, NDArray[np.float64]]:
        """The recipes' names, and true liking as assessors by recipes, for all or the `first` so many."""
        if recipes is None or (isinstance(recipes, pd.DataFrame) and recipes.equals(self.products)):
            return pd.Index(self.design.products), self._people.liking[:first] + self.scenario.scale.middle
        names, levels = self.scenario.recipes.read(recipes)
        check_limit(len(names) * len(self._people.segment[:first]), MAX_RATINGS, "assessor and recipe pairs")
        return names, self._people.liking_at(levels, first) + self.scenario.scale.middle

    def answer(self) -> list[str]:
        facts, scale, means = self.summary(), self.scenario.scale, self.scenario.product_means
        best, worst = (self.design.products[index] for index in (means.argmax(), means.argmin()))
        average = f", which average {facts['mean_rating']:.2f}" if facts["n_ratings"] else ""
        tastes = "there are no segments"
        if facts["n_true_segments"] > 1:
            tastes = f"there are {facts['n_true_segments']} segments, {facts['separation']:.1f} points apart"
        ranking = f"{best} is liked best ({means.max():.2f}) and {worst} least ({means.min():.2f})"
        return [
            f"{facts['n_assessors']:,} simulated assessors gave {facts['n_ratings']:,} ratings of "
            f"{facts['n_products']} products on a scale of {scale.low:g} to {scale.high:g}{average}.",
            f"In truth {tastes}, and {ranking if np.ptp(means) > 0.005 else 'all products are liked alike'}.",
        ]

    def tables(self) -> dict[str, pd.DataFrame]:
        responses, ratings = self.responses, self.responses["rating"].to_numpy()
        # The scale is written down only where the ratings alone would suggest another.
        guessed = scale_of(pd.DataFrame(), ratings) if len(ratings) else self.scenario.scale
        if (guessed.low, guessed.high) == (self.scenario.scale.low, self.scenario.scale.high):
            responses = responses.drop(columns="scale")
        return {
            "responses": responses,
            "truth": self.truth,
            "assessors": self.assessors,
            "products": self.products,
        }

    def summary(self) -> dict[str, Any]:
        return {
            "n_assessors": self.scenario.panel.assessors,
            "n_products": self.scenario.products.count,
            "n_ratings": len(self.responses),
            "mean_rating": float(self.responses["rating"].mean()),
            "n_true_segments": self.scenario.panel.n_segments,
            "separation": separation(self.scenario.segment_means),
        }

    def plot(self) -> "Figure":
        """Each segment's true liking of the products."""
        from panelsim.panel.plots import plot_tastes

        return plot_tastes(self.design.products, self.scenario.segment_means, self.scenario.population.shares)


def _labelled(codes: NDArray[Any], labels: pd.Index) -> pd.Categorical:
    return pd.Categorical.from_codes(codes, labels, validate=False)
