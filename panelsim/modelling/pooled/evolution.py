"""Genetic programming over terms, with a whole generation scored in one matrix product."""

from collections.abc import Callable, Sequence
from itertools import combinations, product
from random import Random

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled.terms import OPERATORS, Term, description_length, level, values

Gain = Callable[[Array], Array]  # recipes by candidates -> the log evidence that each would add

LONGEST = 24.0  # nats
ELITE = 0.05
NEWCOMERS = 0.3
TOURNAMENT = 4
SHAPES = ("product", "product", "sum", "min", "max", "abs", "tanh", "sin", "sin", "sin")


class Evolution:
    def __init__(self, standard: Array, ingredients: Sequence[int], size: int, seed: int) -> None:
        self._standard, self._ingredients, self._size = standard, ingredients, size
        self._random = Random(seed)
        self._ranked: list[Term] = []

    def length(self, term: Term) -> float:
        return description_length(term, len(self._ingredients))

    def step(self, gain: Gain) -> None:
        """Breed the next generation, or the first."""
        children = self._ranked[: int(ELITE * self._size) + 1] or self._founders()
        while len(children) < self._size:
            fresh = not self._ranked or self._random.random() < NEWCOMERS
            children.append(self._grow(2) if fresh else self._vary(self._parent()))
        self._ranked = self._rank(children, gain)[0]

    def leaders(self, gain: Gain, count: int) -> list[Term]:
        """The fittest few terms that are unlike each other and may be worth their length."""
        self._ranked, fitness = self._rank(self._ranked, gain)
        hopeful = [term for term, score in zip(self._ranked, fitness, strict=True) if score > -1]
        columns = values(hopeful, self._standard)
        columns = columns - columns.mean(axis=0)
        columns /= np.linalg.norm(columns, axis=0) + 1e-12
        chosen: list[Term] = []
        free = np.ones(len(hopeful), bool)
        while free.any() and len(chosen) < count:
            chosen.append(hopeful[free.argmax()])
            free &= (np.abs(columns[:, free.argmax()] @ columns) < 0.7) & (
                np.arange(len(free)) > free.argmax()
            )
        return chosen

    def polish(self, term: Term, gain: Gain) -> Term:
        """Climb from a term by small changes."""
        for size in (1.0, 0.5, 0.3, 0.1):
            nearby = [self._nudge(term, size) for _ in range(25)] + [part for _, part in _branches(term)]
            nearby += [self._vary(term) for _ in range(15)]
            term = self._rank([term, *nearby], gain)[0][0]
        return term

    def _founders(self) -> list[Term]:
        """Balances, three-way synergies and waves are hard to breed: no part of one hints at the whole."""
        levels = [level(ingredient) for ingredient in self._ingredients]
        founders = [
            Term("abs", (Term("sum", pair, (sign,)),))
            for pair in combinations(levels, 2)
            for sign in (-1.0, 1.0)
        ]
        founders += [Term("product", (Term("product", (a, b)), c)) for a, b, c in combinations(levels, 3)]
        waves = product(levels, (3.0, 4.5, 6.0), (0.0, 1.57))
        founders += [Term("sin", (each,), (rate, phase)) for each, rate, phase in waves]
        return self._random.sample(founders, min(len(founders), self._size))

    def _rank(self, terms: list[Term], gain: Gain) -> tuple[list[Term], Array]:
        lengths = {term: self.length(term) for term in terms}
        terms = [term for term, length in lengths.items() if length <= LONGEST]
        gains = gain(values(terms, self._standard))
        fitness = gains - [lengths[term] for term in terms]
        # Until something pays for itself, the shortest terms would crowd out the promising ones.
        order = np.argsort(-np.maximum(fitness, 0) - (gains + fitness) / 2, kind="stable")
        return [terms[i] for i in order], fitness[order]

    def _parent(self) -> Term:
        # The least of TOURNAMENT uniform ranks, from one draw.
        return self._ranked[int(len(self._ranked) * (1 - self._random.random() ** (1 / TOURNAMENT)) * 0.999)]

    def _grow(self, depth: int) -> Term:
        return self._wrap(self._grow(1) if depth > 1 and self._random.random() < 0.5 else self._leaf())

    def _leaf(self) -> Term:
        shift = self._random.uniform(-1, 1) if self._random.random() < 0.3 else 0.0
        return level(self._random.choice(self._ingredients), shift)

    def _wrap(self, part: Term, other: Term | None = None) -> Term:
        name = self._random.choice(SHAPES[:5] if other else SHAPES)
        operator = OPERATORS[name]
        parts = (part, other or self._leaf()) if operator.parts == 2 else (part,)
        return Term(name, parts, tuple([self._random.uniform(*span) for span in operator.ranges]))

    def _vary(self, term: Term) -> Term:
        draw = self._random.random()
        if draw < 0.4:
            return self._nudge(term, self._random.choice((1.0, 0.3)))
        path, branch = self._random.choice(_branches(term))
        if draw < 0.55:
            new = Term("sum", (branch, self._leaf()), (self._random.gauss(0, 0.5),))
        elif draw < 0.7:
            new = self._wrap(branch)
        elif draw < 0.8:
            new = self._leaf()
        elif draw < 0.87:
            new = self._random.choice(branch.parts or (level(branch.ingredient),))
        else:  # crossover
            donated = self._random.choice(_branches(self._parent()))[1]
            new = donated if path else self._wrap(branch, donated)
        return _replaced(term, path, new)

    def _nudge(self, term: Term, size: float) -> Term:
        gauss = self._random.gauss
        if not term.parts:
            shift = term.constants[0]
            return level(term.ingredient, min(max(shift + gauss(0, 0.2 * size), -1), 1)) if shift else term
        spans = OPERATORS[term.operator].ranges
        constants = [
            c + gauss(0, size * (high - low) / 10)
            for c, (low, high) in zip(term.constants, spans, strict=True)
        ]
        return Term(term.operator, tuple([self._nudge(part, size) for part in term.parts]), tuple(constants))


def _branches(term: Term, path: tuple[int, ...] = ()) -> list[tuple[tuple[int, ...], Term]]:
    found = [(path, term)]
    for index, part in enumerate(term.parts):
        found += _branches(part, (*path, index))
    return found


def _replaced(term: Term, path: tuple[int, ...], new: Term) -> Term:
    if not path:
        return new
    parts = list(term.parts)
    parts[path[0]] = _replaced(parts[path[0]], path[1:], new)
    return Term(term.operator, tuple(parts), term.constants)
