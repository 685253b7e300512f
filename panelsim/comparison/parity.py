"""Parity: whether a product is no more than a margin worse than a control."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from panelsim.files.words import listed, quoted
from panelsim.ratings.coded import CodedRatings
from panelsim.ratings.terms import Array
from panelsim.runtime.errors import InputError


@dataclass(frozen=True)
class Parity:
    control: Any
    margin: float

    @classmethod
    def checked(cls, control: Any, margin: Any, ratings: CodedRatings) -> Self:
        labels = {str(label): label for label in ratings.products}
        if control is None:
            raise InputError(f"A margin needs a control. Name one of the products {listed(list(labels))}.")
        if str(control) not in labels:
            raise InputError(
                f"The control, {quoted(control)}, is not among the products {listed(list(labels))}."
            )
        span = ratings.scale.high - ratings.scale.low
        if isinstance(margin, bool) or not isinstance(margin, Real) or not 0 <= float(margin) < span:
            raise InputError(
                "A control needs a margin: the loss of liking that can be tolerated, in points on the "
                f"ballot, such as {span / 20:g}. It must be at least 0 and under {span:g}."
            )
        return cls(labels[str(control)], float(margin))

    def table(
        self, products: pd.Index, difference: Array, error: Array, df: Array, alpha: float
    ) -> pd.DataFrame:
        """Each end of an interval has the risk `alpha`, so a product passes when `low` clears the margin."""
        reach = -stdtrit(df, alpha) * error
        p_value = p_not_worse(difference, error, df, self.margin)
        adjusted = _holm(p_value)
        return pd.DataFrame(
            {
                "product": products,
                "difference": difference,
                "low": difference - reach,
                "high": difference + reach,
                "not_worse": p_value < alpha,
                "not_worse_adjusted": adjusted < alpha,
                "worse": difference + reach < -self.margin,
                "standard_error": error,
                "p_value": p_value,
                "adjusted_p_value": adjusted,
            }
        )


def p_not_worse(difference: Any, error: Any, df: Any, margin: float) -> Any:
    """For the hypothesis that the product is worse by the margin or more."""
    return stdtr(df, -(difference + margin) / error)


def _holm(p_values: Array) -> Array:
    order, adjusted = np.argsort(p_values), np.empty_like(p_values)
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)
