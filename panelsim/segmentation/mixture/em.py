"""The one EM loop. A family supplies the covariances and an E-step supplies the moments."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Protocol

import numpy as np

from panelsim.segmentation.mixture.parameters import Covariances, Moments, Parameters

TRIAL_ITERATIONS = 20
FINALISTS = 3


class Family(Protocol):
    def n_parameters(self, components: int, columns: int) -> int: ...

    def update(self, moments: Moments, previous: Covariances | None) -> Covariances:
        """Covariances that fit `moments` at least as well as `previous` does."""


class EStep(Protocol):
    can_jump: bool

    def __call__(self, parameters: Parameters) -> tuple[float, Moments]: ...


class Climb:
    """EM from one start. It has converged when a round of steps gains less than `tolerance`."""

    def __init__(self, expect: EStep, family: Family, start: Moments, tolerance: float) -> None:
        self._expect, self._family, self._tolerance = expect, family, tolerance
        self._longest_jump = 4.0
        self.parameters = self._maximise(start, None)
        self.log_likelihood, self._moments = expect(self.parameters)
        self.history = [self.log_likelihood]
        self.iterations, self.converged = 0, False

    def run(self, until: int) -> "Climb":
        while self.iterations < until and not self.converged:
            path = [self.parameters, self._step(), self._step()]
            if self._expect.can_jump:
                self._jump(*path)
            self.converged = abs(self.log_likelihood - self.history[-1]) < self._tolerance
            self.history.append(self.log_likelihood)
        return self

    def _maximise(self, moments: Moments, previous: Covariances | None) -> Parameters:
        weights = moments.counts / moments.counts.sum()
        return Parameters(weights, moments.means, self._family.update(moments, previous))

    def _step(self) -> Parameters:
        self.parameters = self._maximise(self._moments, self.parameters.covariances)
        self.log_likelihood, self._moments = self._expect(self.parameters)
        self.iterations += 1
        return self.parameters

    def _jump(self, *path: Parameters) -> None:
        """Squared extrapolation along the last two steps, kept only if it gains.

        An EM step from the far point brings it back into the family.
        """
        far, length = _extrapolate(path, self._longest_jump)
        if far.weights.min() > 0 and np.linalg.eigvalsh(far.covariances.matrices).min() > 0:
            landed = self._maximise(self._expect(far)[1], far.covariances)
            log_likelihood, moments = self._expect(landed)
            self.iterations += 1
            if log_likelihood >= self.log_likelihood:
                self.parameters, self.log_likelihood, self._moments = landed, log_likelihood, moments
                self._longest_jump = max(self._longest_jump, 2 * length)
                return
        self._longest_jump = max(length / 2, 1.5)


def _extrapolate(path: tuple[Parameters, ...], longest: float) -> tuple[Parameters, float]:
    first, second, third = (np.r_[each.means.ravel(), each.covariances.matrices.ravel()] for each in path)
    step, bend = np.linalg.norm(second - first), np.linalg.norm(third - 2 * second + first)
    length = float(np.clip(step / (bend + 1e-100), 1, longest))
    a, b, c = (1 - length) ** 2, 2 * length * (1 - length), length**2

    def onward(name: str, owners: Iterable[object]) -> np.ndarray:
        x, y, z = (getattr(owner, name) for owner in owners)
        return a * x + b * y + c * z

    parts = [each.covariances for each in path]
    covariances = replace(parts[-1], matrices=onward("matrices", parts))
    if covariances.loadings is not None:
        covariances = replace(covariances, loadings=onward("loadings", parts), noise=onward("noise", parts))
    return Parameters(onward("weights", path), onward("means", path), covariances), length


def best_climb(climbs: Iterable[Climb], max_iterations: int) -> Climb:
    """Try every start briefly, and take the best few to the top."""
    finalists: list[Climb] = []
    for climb in climbs:
        finalists.append(climb.run(min(TRIAL_ITERATIONS, max_iterations)))
        finalists = sorted(finalists, key=_height)[-FINALISTS:]
    return max((climb.run(max_iterations) for climb in finalists), key=_height)


def _height(climb: Climb) -> float:
    return climb.log_likelihood if np.isfinite(climb.log_likelihood) else -np.inf
