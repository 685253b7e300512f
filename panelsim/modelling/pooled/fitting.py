"""Least squares for a set of terms against the average, in their coefficients and their constants."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from panelsim.modelling.engine import Array
from panelsim.modelling.pooled.terms import (
    ABSENT,
    CENTRE,
    INPUT,
    LEVEL,
    LINE,
    MIX,
    SHAPE,
    WIDTH,
    WITH_WIDTH,
    columns_of,
)  # fmt: skip

Mask = NDArray[np.bool_]
NUDGE = 0.02  # of a gene, for its derivative


@dataclass(frozen=True)
class Points:
    """The recipes at which a formula has to follow the average."""

    levels: Array  # standardised ingredients by recipes
    zero: Array
    weight: Array  # of each recipe, with a sum of 1
    measured: bool

    def weighted(self, columns: Array) -> Array:
        return (columns - (columns @ self.weight)[..., None]) * np.sqrt(self.weight)

    def columns(self, terms: Array) -> Array:
        """Terms by (the term, then its slope in each centre) by recipes."""
        return self.weighted(columns_of(terms, self.levels, self.zero, False)[:-2, [0, 1, 3, 5]])


class Projection:
    """Of surfaces on the columns in use. A touch of ridge keeps like terms from cancelling each other."""

    def __init__(self, columns: Array, used: Mask, surfaces: Array) -> None:
        self.used, chosen = used, columns[used]
        gram = chosen @ chosen.T
        root = np.linalg.inv(np.linalg.cholesky(gram + np.diag(1e-5 * np.diag(gram) + 1e-12)))
        self.basis, self.precision = root @ chosen, 1 / (root**2).sum(axis=0)
        along = self.basis @ surfaces.T
        self.left = surfaces - along.T @ self.basis
        self.coefficients = np.zeros((*used.shape, len(surfaces)))
        self.coefficients[used] = root.T @ along


@dataclass(frozen=True)
class Fit:
    points: Points
    surfaces: Array  # weighted: the panel's mean, then independent ways in which people depart from it
    terms: Array
    own: Mask  # terms by factors: whose centre is each assessor's own
    columns: Array

    def of(self, terms: Array, own: Mask) -> Fit:
        return Fit(self.points, self.surfaces, terms, own, self.points.columns(terms))

    def keeping(self, kept: Mask, own: Mask) -> Fit:
        return Fit(self.points, self.surfaces, self.terms[kept], own[kept], self.columns[kept])

    @cached_property
    def mean(self) -> Projection:
        return Projection(self.columns, in_use(self.own & False), self.surfaces[:1])

    @cached_property
    def departures(self) -> Projection:
        """To first order, moving a centre adds a multiple of the term's slope."""
        return Projection(self.columns, in_use(self.own), self.surfaces[1:])

    @cached_property
    def misfit(self) -> float:
        return float((self.mean.left**2).sum() + (self.departures.left**2).sum())

    def losses(self) -> Array:
        """What the misfit would gain without each column."""
        loss = np.zeros(self.mean.used.shape)
        for part in (self.mean, self.departures):
            loss[part.used] += (part.coefficients[part.used] ** 2).sum(axis=1) * part.precision
        return loss

    def refitted(self, steps: int) -> Fit:
        """After damped Gauss-Newton steps in all the constants."""
        fit, free, damping = self, _free_genes(self.terms), 0.02
        for _ in range(steps if len(free[0]) else 0):
            normal, pull = fit._normal_equations(free)
            for _ in range(3):
                ridge, terms, now = (
                    damping * (np.diag(normal) + fit.misfit) + 1e-12,
                    fit.terms.copy(),
                    fit.terms[free],
                )
                step = np.linalg.solve(normal + np.diag(ridge), pull).clip(-0.7, 0.7)
                terms[free] = (now + step).clip(np.minimum(now, -2), np.maximum(now, 2))
                if (tried := fit.of(terms, fit.own)).misfit < fit.misfit:
                    fit, damping = tried, damping / 3
                    break
                damping *= 8
            else:
                break
        return fit

    def _normal_equations(self, free: tuple[NDArray[np.intp], ...]) -> tuple[Array, Array]:
        owner, count = free[0], len(free[0])
        moved = self.terms[owner]
        moved[np.arange(count), free[1], free[2]] += NUDGE
        changes = (self.points.columns(moved) - self.columns[owner]) / NUDGE
        normal, pull = np.zeros((count, count)), np.zeros(count)
        for part in (self.mean, self.departures):
            gene, row = np.nonzero(part.used[owner])
            change, weights, summing = (
                changes[gene, row],
                part.coefficients[owner[gene], row],
                np.eye(count)[gene],
            )
            change -= change @ part.basis.T @ part.basis
            normal += summing.T @ ((change @ change.T) * (weights @ weights.T)) @ summing
            pull += ((change @ part.left.T) * weights).sum(axis=1) @ summing
        return normal, pull


def in_use(own: Mask) -> Mask:
    """Which rows of `Points.columns` have a coefficient."""
    return np.column_stack([np.ones(len(own), bool), own])


def _free_genes(terms: Array) -> tuple[NDArray[np.intp], ...]:
    shapes, free = terms[:, :, SHAPE], np.zeros(terms.shape, bool)
    free[:, :, CENTRE] = (shapes > LINE) | ((shapes == LINE) & (shapes[:, 1:2] != ABSENT))
    free[:, :, WIDTH] = (shapes[..., None] == WITH_WIDTH).any(axis=2)
    free[:, :, MIX] = (shapes != ABSENT) & (terms[:, :, INPUT] != LEVEL)
    return np.nonzero(free)
