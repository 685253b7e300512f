"""Which products are liked more, and how sure that is."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import fdtrc, stdtr, stdtrit

from panelsim.comparison import multiplicity, sentences
from panelsim.comparison.parity import Parity
from panelsim.comparison.standard_errors import Errors, find_errors
from panelsim.comparison.waves import came_in_waves
from panelsim.files.words import listed, quoted
from panelsim.ratings.coded import CodedRatings, code_ratings, require_connected
from panelsim.ratings.effects import Confounding, fit_means
from panelsim.ratings.sentences import cautions
from panelsim.ratings.terms import Array, Terms
from panelsim.report.result import Result, accounts_for_its_files
from panelsim.runtime.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

ROUNDING_VARIANCE = 1 / 12


@accounts_for_its_files
def compare(
    ratings: pd.DataFrame,
    *,
    alpha: float = 0.05,
    control: Any = None,
    margin: float | None = None,
    waves: bool | None = None,
) -> Comparison:
    """Product means adjusted for assessor and serving order, with an overall test and letters.

    `alpha` is the chance of calling any pair different when none is. Intervals have level 1 − alpha.
    `control` and `margin` ask whether each other product is no more than `margin` points worse than it.
    `waves` says whether earlier ratings chose the later servings, which widens every test. By default
    that is assumed when some products were served far more than others, beyond what blanks explain.
    """
    if not isinstance(alpha, float) or not 1e-6 <= alpha <= 0.5:
        raise InputError(f"alpha is the accepted chance of a false difference, such as 0.05, not {alpha}.")
    coded = code_ratings(ratings)
    if coded.n_products < 2:
        raise InputError(f"Only {quoted(coded.products[0])} was rated, and a comparison needs two products.")
    parity = None if control is None and margin is None else Parity.checked(control, margin, coded)
    terms = Terms(coded)
    if terms.within:
        require_connected(coded)
    fit = fit_means(terms)
    least_variance = ROUNDING_VARIANCE if coded.scale.whole_numbers else 1e-12
    factors = [name for name in terms.factors if name not in fit.confounding.with_products]
    adjusted_for = ("assessor", *factors) if terms.within else ()
    errors = find_errors(terms, fit, least_variance)
    waves = terms.within and came_in_waves(coded, fit.means) if waves is None else bool(waves)
    errors = errors.for_waves() if waves else errors
    return Comparison(coded, fit.means, errors, alpha, adjusted_for, fit.confounding, parity, waves)


class Difference(NamedTuple):
    estimate: float
    standard_error: float
    df: float
    p_value: float  # for this pair alone
    adjusted_p_value: float  # among all pairs


@dataclass(frozen=True, repr=False, eq=False)
class Comparison(Result):
    """Tables are made on first use. With too few ratings to estimate error, p-values are NaN."""

    ratings: CodedRatings
    estimates: Array  # in the order of ratings.products
    errors: Errors
    alpha: float
    adjusted_for: tuple[str, ...]
    confounding: Confounding
    parity: Parity | None
    waves: bool

    @property
    def p_value(self) -> float:
        """For the hypothesis that all products are liked equally."""
        return float(fdtrc(*self.errors.f_df, self.errors.f_statistic))

    @property
    def best(self) -> Any:
        """The product with the highest mean, whether or not its lead is significant."""
        return self.ratings.products[self._order[0]]

    @property
    def best_interval(self) -> tuple[float, float]:
        """For the true mean of `best`. It may be the luckiest of several, so they share the lower risk."""
        best, count = self._order[0], len(self._order)
        # Waves hold back a product that started badly, so there even one that is clearly behind is a rival.
        rivals = count if self.waves else max(count - self.differ[0].sum(), 2)
        below, above = -stdtrit(self.errors.df[best, best], [self.alpha / rivals, self.alpha / 2])
        mean, error = self.estimates[best], np.sqrt(self.errors.variance[best, best])
        return float(mean - below * error), float(mean + above * error)

    def difference(self, product: Any, other: Any) -> Difference:
        """The mean of `product` less the mean of `other`."""
        labels = list(self.ratings.products)
        if product == other or product not in labels or other not in labels:
            raise InputError(f"Name two of the products {listed(labels)}, not {listed([product, other])}.")
        return Difference(*map(float, self._test(labels.index(product), labels.index(other))))

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Every pair, the better liked first. The intervals hold for all pairs at once."""
        first, second = (self._order[each] for each in np.triu_indices(len(self._order), 1))
        estimate, error, df, p_value, adjusted = self._test(first, second)
        margin = -stdtrit(df, multiplicity.level_for_each_pair(self.alpha, len(self._order)) / 2) * error
        return pd.DataFrame(
            {
                "product": self.ratings.products[first],
                "other": self.ratings.products[second],
                "difference": estimate,
                "low": estimate - margin,
                "high": estimate + margin,
                "standard_error": error,
                "df": df,
                "p_value": p_value,
                "adjusted_p_value": adjusted,
                "differ": adjusted < self.alpha,
            }
        )

    @cached_property
    def control(self) -> pd.DataFrame | None:
        """Each other product less the control, the best liked first. None if no control was named."""
        if self.parity is None:
            return None
        control = list(self.ratings.products).index(self.parity.control)
        others = self._order[self._order != control]
        difference, error, df, *_ = self._test(others, control)
        return self.parity.table(self.ratings.products[others], difference, error, df, self.alpha)

    @cached_property
    def differ(self) -> NDArray[np.bool_]:
        """Products by products, in the order of `means`: whether the two differ."""
        upper = np.zeros((len(self._order),) * 2, bool)
        upper[np.triu_indices(len(upper), 1)] = self.pairs["differ"]
        return upper | upper.T

    @cached_property
    def means(self) -> pd.DataFrame:
        """One row a product, the best liked first. `raw_mean` and `top_two_box` are not adjusted."""
        ratings, order = self.ratings, self._order
        error = np.sqrt(self.errors.variance.diagonal())
        margin = -stdtrit(self.errors.df.diagonal(), self.alpha / 2) * error
        low = self.estimates - margin
        if self.waves:  # such a study is there to pick a winner
            low[order[0]] = self.best_interval[0]
        counts = np.bincount(ratings.product)
        top_two = np.bincount(ratings.product, ratings.rating >= ratings.scale.high - 1) / counts
        return pd.DataFrame(
            {
                "product": ratings.products[order],
                "mean": self.estimates[order],
                "low": low[order],
                "high": (self.estimates + margin)[order],
                "letters": multiplicity.letters(self.differ),
                "standard_error": error[order],
                "n_ratings": counts[order],
                "raw_mean": (np.bincount(ratings.product, ratings.rating) / counts)[order],
                "top_two_box": top_two[order] if ratings.scale.has_categories else np.nan,
            }
        )

    @cached_property
    def _order(self) -> NDArray[np.intp]:
        return np.argsort(-self.estimates.round(10), kind="stable")

    def _test(self, first: Any, second: Any) -> tuple[Array, ...]:
        estimate = self.estimates[first] - self.estimates[second]
        error, df = np.sqrt(self.errors.variance[first, second]), self.errors.df[first, second]
        p_value = 2 * stdtr(df, -np.abs(estimate) / error)
        return estimate, error, df, p_value, multiplicity.adjusted(p_value, len(self.estimates))

    def answer(self) -> list[str]:
        if self.parity and self.control is not None:
            said = sentences.on_parity(self.control, self.parity, self.alpha)
        elif np.isnan(self.p_value):
            said = sentences.untested(self.means)
        else:
            said = sentences.tested(self.means, self.pairs, self.best_interval, self.p_value, self.alpha)
        if not self.adjusted_for:
            said.append(sentences.AT_RANDOM)
        if self.waves:
            said.append(sentences.IN_WAVES)
        return [*said, *cautions(self.confounding, self.ratings.scale)]

    def tables(self) -> dict[str, pd.DataFrame]:
        control = {} if self.control is None else {"control": self.control}
        return {**control, "means": self.means, "pairs": self.pairs}

    def summary(self) -> dict[str, Any]:
        parity: dict[str, Any] = {}
        if self.parity and self.control is not None:
            passed = self.control["product"][self.control["not_worse"]]
            parity = {
                "control": str(self.parity.control),
                "margin": self.parity.margin,
                "not_worse": list(map(str, passed)),
            }
        return parity | {
            "p_value": self.p_value,
            "f_statistic": self.errors.f_statistic,
            "f_df": self.errors.f_df,
            "alpha": self.alpha,
            "best_product": str(self.best),
            "best_interval": self.best_interval,
            "n_pairs_that_differ": int(self.pairs["differ"].sum()),
            "waves": self.waves,
            "adjusted_for": self.adjusted_for,
            "confounded_with_product": self.confounding.with_products,
        }

    def plot(self) -> Figure:
        """Each product's mean with its interval and letters."""
        from panelsim.comparison.plots import plot_means

        return plot_means(self.means)
