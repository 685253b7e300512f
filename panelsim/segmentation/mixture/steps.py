"""A step of EM. A family supplies the covariances and an E-step supplies the moments."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from panelsim.segmentation.mixture.parameters import Array, Covariances, Moments, Parameters


class Family(Protocol):
    def n_parameters(self, components: int, columns: int) -> int: ...

    def update(self, moments: Moments, previous: Covariances | None) -> Covariances:
        """Covariances that fit `moments` at least as well as `previous` does."""


class EStep(Protocol):
    can_jump: bool

    def __call__(self, parameters: Parameters) -> tuple[float, Moments]: ...


@dataclass(frozen=True)
class MixtureSteps:
    expect: EStep
    family: Family

    def maximise(self, moments: Moments, previous: Covariances | None = None) -> Parameters:
        weights = moments.counts / moments.counts.sum()
        return Parameters(weights, moments.means, self.family.update(moments, previous))

    def step(self, point: Parameters) -> tuple[float, Parameters]:
        log_likelihood, moments = self.expect(point)
        return log_likelihood, self.maximise(moments, point.covariances)

    def flatten(self, point: Parameters) -> Array:
        return np.concatenate([part.ravel() for part in _parts(point).values()])

    def restore(self, vector: Array, like: Parameters) -> Parameters | None:
        parts, start = _parts(like), 0
        for name, part in parts.items():
            parts[name], start = vector[start : start + part.size].reshape(part.shape), start + part.size
        weights, means = parts.pop("weights"), parts.pop("means")
        if self.expect.can_jump and weights.min() > 0 and np.linalg.eigvalsh(parts["matrices"]).min() > 0:
            return Parameters(weights, means, replace(like.covariances, **parts))
        return None


def _parts(point: Parameters) -> dict[str, Array]:
    """Shared axes are left out, since a leap would not keep them at right angles."""
    parts = {"weights": point.weights, "means": point.means, **vars(point.covariances)}
    return {name: part for name, part in parts.items() if part is not None and name != "axes"}
