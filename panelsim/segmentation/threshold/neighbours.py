"""Neighbouring classes of a mixture, and where people stand on the line between them."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from panelsim.ratings.taste.fitting import Scores, TasteSteps, sweep
from panelsim.ratings.taste.kernels import Array
from panelsim.ratings.taste.model import Model

FOLDS = 5
Pair = tuple[int, int]


def neighbours(model: Model) -> list[Pair]:
    """The closest pairs that together link every class."""
    ends = minimum_spanning_tree(model.distances + 1e-6).nonzero()
    return [(int(a), int(b)) for a, b in zip(*ends, strict=True)]


def placed_between(steps: TasteSteps, model: Model, pairs: list[Pair]) -> Array:
    """For each pair: everyone's place on the line from 0 to 1, its precision, the density that the other
    classes would give them, and their case weight.

    Each person is placed by a fit to the others, since a line drawn through them would show a gap by chance.
    """
    scores, placed = steps.scores, []
    fold = np.arange(len(scores.matrix)) % FOLDS
    for each in range(FOLDS):
        others = replace(steps, scores=scores.subset(np.flatnonzero(fold != each))).fit([model], 10)
        placed.append(_place(scores.subset(np.flatnonzero(fold == each)), others, pairs))
    return np.concatenate(placed, axis=2)


def _place(scores: Scores, model: Model, pairs: list[Pair]) -> Array:
    d, count, nu = model.n_factors + 1, model.n_classes, 1 / model.tail
    lines = np.array([model.means[b] - model.means[a] for a, b in pairs])
    effects = np.vstack([model.rows[:-1], lines])
    gram = np.concatenate(
        [sweep(cells, effects, model.noise, d - 1)[0] for cells, _ in scores.blocks], axis=2
    )
    own = gram.diagonal().T[d:]
    squares = own[-1] - 2 * gram[d : d + count, -1] + own[:count]
    rated, placed = (~np.isnan(scores.matrix)).sum(axis=1), []
    for (a, b), length in zip(pairs, own[count:-1] + 1e-9, strict=True):
        place = (squares[a] - squares[b]) / (2 * length) + 0.5
        aside = np.maximum(squares[a] - length * place**2, 0)
        precision = length * (nu + rated - 1) / (nu + aside)
        nearer = ((nu + aside) / (nu + squares)) ** ((nu + rated) / 2)
        others = np.delete(model.shares[:, None] * nearer, [a, b], axis=0).sum(axis=0)
        placed.append([place, precision, others / model.shares[[a, b]].sum(), scores.weights])
    return np.array(placed)
