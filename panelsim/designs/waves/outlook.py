"""Which products could still win, or belong in the best line, given the ratings so far."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from panelsim.ratings.coded import CodedRatings, require_connected
from panelsim.ratings.effects import fit_means
from panelsim.ratings.terms import Array, Terms
from panelsim.runtime.errors import InputError

DRAWS = 2000
# Real products' means have an SD near 0.65 where ratings have a residual SD near 1.7. A first wave that
# suggests less is not believed, since that would make every product look as good as the leader.
LEAST_PRODUCT_VARIANCE = 0.15  # of the residual variance
MOST_LINES = 120
SURE_ENOUGH = 0.9
SLIGHT_LOSS = 0.012  # of the residual SD, so about 0.02 points of the 9-point scale


class TooFewRatings(InputError):
    """The ratings so far cannot compare the products."""


@dataclass(frozen=True, eq=False)
class Outlook:
    products: tuple[str, ...]
    n_assessors: int
    chance: Array  # that each product is the best, or in the best line
    claim: Array  # on the next wave's servings
    choice: tuple[str, ...]  # if the study stopped now
    chance_right: float
    expected_loss: float  # of liking, by stopping now
    noise: float  # the residual SD

    @property
    def is_sure(self) -> bool:
        return self.chance_right >= SURE_ENOUGH

    @property
    def is_settled(self) -> bool:
        """More people would be unlikely to change the choice, or would change it to no purpose."""
        return self.is_sure or self.expected_loss <= SLIGHT_LOSS * self.noise

    def summary(self) -> dict[str, Any]:
        return {
            "assessors_so_far": self.n_assessors,
            "choice_so_far": list(self.choice),
            "chance_right": self.chance_right,
            "expected_loss": self.expected_loss,
            "settled": self.is_settled,
        }


def outlook_after(
    table: pd.DataFrame,
    ratings: CodedRatings,
    products: tuple[str, ...],
    size: int,
    line_size: int,
    seed: int,
) -> Outlook:
    """Each assessor gets `size` products. One with no rating yet is taken to be as good as any."""
    rng = np.random.default_rng([seed, 3])
    rated = ratings.products.astype(str).get_indexer(pd.Index(products))
    lines, values, chosen, noise = _single_products(ratings, rated, rng)
    if line_size > 1:
        lines, values, chosen = *_leading_lines(table, products, line_size, seed), 0
    member = np.zeros((len(lines), len(products)))
    np.put_along_axis(member, lines, 1, axis=1)
    winner, ranked = values.argmax(axis=1), np.sort(values, axis=1)
    chance = np.bincount(winner, minlength=len(lines)) @ member / len(values)
    # When few products have any chance, the places that are left go to the next best.
    runners_up = (values >= ranked[:, [-min(size, len(lines))]]).mean(axis=0) @ member
    claim = chance + 1e-3 * runners_up + 1e-9
    if (rated < 0).any():  # new products are compared with the old through the leader
        claim[lines[chosen]] = claim.max()
        if line_size > 1:  # no line holds them yet
            claim[rated < 0], chance[rated < 0] = claim.max(), np.nan
    return Outlook(
        products, ratings.n_assessors, chance, claim, tuple(products[each] for each in lines[chosen]),
        float(np.mean(winner == chosen)), float(np.mean(ranked[:, -1] - values[:, chosen])),
        noise,
    )  # fmt: skip


def _single_products(
    ratings: CodedRatings, rated: NDArray[np.intp], rng: np.random.Generator
) -> tuple[NDArray[np.intp], Array, int, float]:
    """Each product as a line of one, draws of their means, the leader by `compare`, and the noise."""
    terms, count = Terms(ratings), ratings.n_products
    try:
        require_connected(ratings)
    except InputError as error:
        raise TooFewRatings(error) from None
    fit = fit_means(terms)
    if fit.residual_df < 1 or count < 2:
        raise TooFewRatings("There are too few ratings so far to tell products apart. Collect more first.")
    noise = max(float(fit.residuals @ fit.residuals) / fit.residual_df, 1e-12)
    centre = np.eye(count) - 1 / count
    means, errors = centre @ fit.means, noise * centre @ fit.unit_covariance @ centre
    spread = max(float(means @ means - errors.trace()) / (count - 1), LEAST_PRODUCT_VARIANCE * noise)

    variances, axes = np.linalg.eigh(errors)
    trust = spread / (spread + variances.clip(0))
    draws = trust * (means @ axes) + np.sqrt(spread * (1 - trust)) * rng.standard_normal((DRAWS, count))
    values = (draws @ axes.T)[:, rated]
    values[:, rated < 0] = rng.normal(0, np.sqrt(spread), (DRAWS, np.count_nonzero(rated < 0)))
    return (
        np.arange(len(rated))[:, None],
        values,
        int(np.where(rated < 0, -np.inf, means[rated]).argmax()),
        noise**0.5,
    )


def _leading_lines(
    table: pd.DataFrame, products: tuple[str, ...], size: int, seed: int
) -> tuple[NDArray[np.intp], Array]:
    """The lines that `launch` ranks highest, the best first, and draws of their true values."""
    from panelsim.comparison.compare import compare  # these are slow to import, and seldom needed
    from panelsim.lines.choosing import best_lines
    from panelsim.lines.launch import launch_from
    from panelsim.lines.markets import ROUGH_REFITS

    try:
        found = launch_from(compare(table, waves=False), None, size, seed=seed, refits=ROUGH_REFITS)
    except InputError as error:
        raise TooFewRatings(error) from None
    place = pd.Index(products).get_indexer(found.tastes.ratings.products.astype(str))
    offered = np.flatnonzero(place >= 0)
    if len(offered) < size:
        raise TooFewRatings(f"A line of {size} needs ratings of at least that many of the wave's products.")
    lines = offered[np.array(best_lines(found.markets.blended()[offered], size)[-1][:MOST_LINES])]
    return place[lines], np.column_stack([found.markets.values(tuple(line)) for line in lines])
