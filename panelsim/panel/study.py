"""Running a scenario, and the study that comes of it: its ratings beside the truth."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from panelsim.designs.design import Design
from panelsim.maps.peaks import peaks
from panelsim.maps.population import NO_MAPS, separation
from panelsim.maps.responses import Array
from panelsim.panel import sentences
from panelsim.panel.asking import own_liking
from panelsim.panel.assessor import Assessor
from panelsim.panel.cohorts import Classes
from panelsim.panel.log import LongTable, frame, labelled, named
from panelsim.panel.market import market_means
from panelsim.panel.mesa_model import NOT_GIVEN
from panelsim.panel.panel import Panel
from panelsim.panel.scheduler import Scheduler
from panelsim.ratings.table import scale_of
from panelsim.report.result import Result
from panelsim.runtime.errors import InputError
from panelsim.runtime.frozen import freeze
from panelsim.runtime.limits import MAX_RATINGS, check_limit
from panelsim.scenario.load import ScenarioSource

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NO_TABLE = pd.DataFrame()


def simulate(
    scenario: ScenarioSource,
    seed: int | None = None,
    *,
    assessors: Classes = Assessor,
    stages: bool = False,
    design: Design | None = None,
    scheduler: Scheduler | None = None,
) -> Study:
    """Run one study. The scenario's seed fixes the products and the segments' tastes, and `seed` draws
    the assessors and their noise.

    `assessors` is a subclass of Assessor for everyone, or subclasses with their shares of the panel.
    `stages` adds the value after every distortion to the truth. `design` replaces the scenario's own and
    its waves, and `scheduler` the rule that chooses each wave's servings.
    """
    chosen = NOT_GIVEN if seed is None else seed
    panel = Panel(scenario, chosen, assessors=assessors, stages=stages, design=design, scheduler=scheduler)
    panel.run_model()
    return Study(panel, drawn_from=assessors)


class Study(Result):
    """What a panel has done so far. `responses` and `truth` have one row for each rating that was given."""

    def __init__(self, panel: Panel, *, drawn_from: Classes | None = None) -> None:
        """`drawn_from` says that nobody else holds the panel, and that its classes are all there is to it."""
        self.scenario, self.seed, self.design = panel.settings, panel.seed, panel.design
        self._panel, self._drawn_from, self._has_own_tastes = panel, drawn_from, panel.has_own_tastes
        self._liking = panel.true_liking() if drawn_from else panel.true_liking().copy()
        self._level = panel.traits["level"]
        self._long = LongTable(self.design, panel.log if drawn_from else dict(panel.log), panel.scale)

    @cached_property
    def responses(self) -> pd.DataFrame:
        return self._long.responses()

    @cached_property
    def truth(self) -> pd.DataFrame:
        """Beside each rating: the mark to expect of that assessor for that product, and their state."""
        return self._long.truth(lambda felt: self.scenario.as_marked(felt, self._level))

    @property
    def assessors(self) -> pd.DataFrame:
        """Each assessor's segment, from 1, and the traits in which this panel's people differ."""
        panel, table = self._panel, self.scenario.panel
        columns = {"assessor": self.design.assessors, "segment": panel.people.segment + 1}
        if table.has_named_segments:
            columns["segment_name"] = labelled(panel.people.segment, named(tuple(table.segment_names)))
        if len(panel.waves) > 1:
            columns["wave"] = np.repeat(
                np.arange(len(panel.waves)) + 1, [w.stop - w.start for w in panel.waves]
            )
        if table.behaviour.generosity:
            columns["generosity"] = panel.people.generosity
        traits = {name: each for name, each in panel.traits.items() if np.ndim(each) and name != "level"}
        return frame({name: each.copy() for name, each in (columns | traits).items()})

    @cached_property
    def segment_means(self) -> Array:
        """Segments by products: the true means of everyone who might be recruited, by their own tastes."""
        if not self._has_own_tastes:
            return self.scenario.segment_means
        freeze(means := market_means(self._panel, self._liking, self._drawn_from))
        return means

    @property
    def product_means(self) -> Array:
        return self.scenario.population.shares @ self.segment_means

    @property
    def has_maps(self) -> bool:
        """Whether untested recipes have a true liking."""
        if not self._has_own_tastes:
            return self.scenario.population.has_maps
        try:
            return bool(self._liking_at(["other"], self.scenario.recipes.levels[:1], None).size)
        except InputError:
            return False

    @property
    def peaks(self) -> pd.DataFrame:
        """Where each segment's map in the scenario peaks along each ingredient, in the recipes' own units."""
        table, panel = peaks(self.scenario.population, self.scenario.recipes), self.scenario.panel
        if panel.has_named_segments:
            table.insert(1, "segment_name", np.array(panel.segment_names)[table["segment"] - 1])
        return table

    @property
    def products(self) -> pd.DataFrame:
        return self.scenario.recipes.table()

    @property
    def liking(self) -> pd.DataFrame:
        """Assessors by products: true liking as the mark to expect, tasted or not."""
        liking = self.liking_of(None)[1]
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
            "assessor": labelled(assessor, self.design.assessor_type),
            "product": labelled(product, pd.CategoricalDtype(names)),
        }
        return pd.DataFrame(columns | {"liking": liking.ravel()}, copy=False)

    def liking_of(self, recipes: Any, first: int | None = None) -> tuple[pd.Index, Array]:
        """The recipes' names, and true liking as assessors by recipes, for all or the `first` so many."""
        if recipes is None or (isinstance(recipes, pd.DataFrame) and recipes.equals(self.products)):
            return pd.Index(self.design.products), self.scenario.as_marked(self._liking[:first])
        names, levels = self.scenario.recipes.read(recipes)
        check_limit(len(names) * len(self._liking[:first]), MAX_RATINGS, "assessor and recipe pairs")
        return names, self.scenario.as_marked(
            self._liking_at(list(names), levels, first), self._level[:first]
        )

    def _liking_at(self, names: list[str], levels: Array, first: int | None) -> Array:
        if not self._has_own_tastes:
            liking = self._panel.people.liking_at(levels, first)
        else:
            try:
                liking = own_liking(self._panel, names, levels)[:first]
            except LookupError as error:
                raise InputError("Your assessors' `taste` knows only the study's own products.") from error
        if np.isnan(liking).any():
            raise InputError(NO_MAPS)
        return liking

    @property
    def shows_peaks(self) -> bool:
        return self.scenario.panel.states_peaks and self.has_maps and not self._has_own_tastes

    def answer(self) -> list[str]:
        said = sentences.answer(self.summary(), self.scenario, self.product_means)
        if self.shows_peaks:
            said += sentences.where_peaks_fell(self.peaks, self.scenario.panel.segment_names)
        return said

    def tables(self) -> dict[str, pd.DataFrame]:
        return {
            "responses": self._responses_to_write(),
            "truth": self.truth,
            "assessors": self.assessors,
            "products": self.products,
        }

    def _responses_to_write(self) -> pd.DataFrame:
        """The scale is written down only where the ratings alone would suggest another."""
        scale, may_be_edited = self.scenario.scale, "responses" in vars(self)
        ratings = self.responses["rating"].to_numpy() if may_be_edited else self._long.rating
        guessed = scale_of(NO_TABLE, ratings) if len(ratings) else scale
        if (guessed.low, guessed.high) != (scale.low, scale.high):
            return self.responses
        if not may_be_edited:  # pandas takes longer to drop a column than to make the table
            return self._long.without_scale()
        if "scale" in (responses := self.responses.copy(deep=False)):
            del responses["scale"]
        return responses

    def summary(self) -> dict[str, Any]:
        return {
            "n_assessors": self.scenario.panel.assessors,
            "n_products": self.scenario.products.count,
            "n_ratings": len(self.responses),
            "mean_rating": float(self.responses["rating"].mean()),
            "n_true_segments": self.scenario.panel.n_segments,
            "separation": separation(self.segment_means),
        }

    def plot(self) -> Figure:
        """Each segment's true liking of the products."""
        from panelsim.panel.plots import plot_tastes

        shares, names = self.scenario.population.shares, self.scenario.panel.segment_names
        return plot_tastes(self.design.products, self.segment_means, shares, names)
