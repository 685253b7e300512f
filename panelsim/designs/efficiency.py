"""How precisely a design compares its products."""

import numpy as np
from numpy.typing import NDArray

from panelsim.designs.counting import is_connected


def a_efficiency(shares: NDArray[np.floating] | NDArray[np.integer]) -> float:
    """The mean variance of a difference if blocks of these sizes were balanced, over the actual one.

    `shares` holds pair counts, with each meeting divided by its block's size if sizes differ.
    The ratio is that of the harmonic to the plain mean of the information matrix's eigenvalues.
    """
    if not is_connected(shares > 0):
        return 0.0
    eigenvalues = np.linalg.eigvalsh(np.diag(shares.sum(axis=0)) - shares)[1:]
    return min(1.0, float(1 / (eigenvalues.mean() * np.mean(1 / eigenvalues))))
