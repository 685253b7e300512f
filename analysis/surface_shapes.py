"""Personal liking surfaces for ../shared/tools/surfaces.py, beyond its `peak` and `cliff`.

Each takes a generator, recipes by four levels and a number of assessors, and gives assessors by recipes.
The engine was developed on TRIED. FRESH were written after it was settled.
"""

import numpy as np


def _own(rng, n, *shape):
    return rng.standard_normal((n, 1, *shape))


def _saturation(rng, x, n):
    half = 0.25 * np.exp(0.5 * _own(rng, n))
    return 3.5 + 4 * x[:, 0] / (x[:, 0] + half) - (1 + 0.6 * _own(rng, n)) * x[:, 2]


def _ratio(rng, x, n):
    balance = np.log((x[:, 0] + 0.15) / (x[:, 1] + 0.15))
    return 7 - 1.3 * np.abs(balance - rng.uniform(-0.3, 0.3) - 0.4 * _own(rng, n)) ** 1.5


def _random_field(rng, x, n):
    """Drawn from a Gaussian process, so nothing should beat one."""

    def waves():
        return np.sqrt(2 / 60) * np.cos(x @ rng.normal(0, 2.2, (4, 60)) + rng.uniform(0, 6.28, 60))

    return 5.5 + waves() @ rng.standard_normal(60) + 0.7 * rng.standard_normal((n, 60)) @ waves().T


def _weakest_link(rng, x, n):
    first, second = (x[:, k] * np.exp(0.3 * _own(rng, n)) for k in range(2))
    return 3.5 + 4 * np.minimum(np.minimum(first, second), x[:, 2] + 0.3)


def _tilted_ridge(rng, x, n):
    """Three ingredients add up to one intensity, of which each person has a best."""
    intensity = x[:, :3] @ rng.dirichlet([4, 4, 4])
    return 3.5 + 4 / (1 + ((intensity - 0.5 - 0.08 * _own(rng, n)) / 0.18) ** 2)


def _overdose(rng, x, n):
    """A flavour helps up to a point and then fades slowly, and matters only where there is sweetness."""
    dose = x[:, 0] / (0.3 * np.exp(0.35 * _own(rng, n)))
    return 4 + 3.5 * dose * np.exp(1 - dose) * np.sqrt(x[:, 1])


def _window(rng, x, n):
    """Liked between two limits that are each person's own."""
    low, high = 0.25 + 0.08 * _own(rng, n), 0.75 + 0.08 * _own(rng, n)
    inside = 1 / (1 + np.exp((low - x[:, 2]) / 0.05)) / (1 + np.exp((x[:, 2] - high) / 0.05))
    return 4 + 2.5 * inside + (0.8 + 0.5 * _own(rng, n)) * x[:, 3]


def _two_styles(rng, x, n):
    """Two separate recipes are liked, by each person in their own proportion."""
    centres = np.array([[0.25, 0.3], [0.75, 0.7]]) + rng.normal(0, 0.05, (2, 2))
    hills = np.exp(-((x[:, None, :2] - centres) ** 2).sum(axis=2) / (2 * 0.22**2))
    return 4 + ((2.5 + 0.9 * _own(rng, n, 2)) * hills).sum(axis=2)


def _distance(rng, x, n):
    """Liking falls with the distance from a personal ideal in all four ingredients."""
    ideal = rng.uniform(0.3, 0.7, 4) + 0.15 * _own(rng, n, 4)
    return 8.5 - 4 * np.sqrt(((x - ideal) ** 2).sum(axis=2))


def _non_tasters(rng, x, n):
    """A third of people cannot taste a bitterness that sugar hides from the rest."""
    tasters = rng.random((n, 1)) > 1 / 3
    return 6 + x[:, 1] - 3.5 * tasters * x[:, 0] ** 2 / (0.4 + 1.5 * x[:, 1])


def _crater(rng, x, n):
    """Liking rises with two ingredients, except for one combination that clashes."""
    clash = np.exp(-((x[:, :2] - rng.uniform(0.35, 0.65, 2)) ** 2).sum(axis=1) / (2 * 0.2**2))
    return 5 + x[:, 0] + x[:, 1] - (2 + 0.8 * _own(rng, n)) * clash


def _staircase(rng, x, n):
    """Two notes appear one after the other, at each person's own sensitivity."""
    felt = x[:, 2] + 0.08 * _own(rng, n)
    return 5.3 + 0.8 * np.tanh((felt - 0.3) / 0.08) + 0.8 * np.tanh((felt - 0.7) / 0.08) - x[:, 0]


def _moving_ideal(rng, x, n):
    """The best sweetness depends on the acid, and fat softens any miss."""
    miss = x[:, 0] - 0.2 - 0.6 * np.sqrt(x[:, 1]) - 0.12 * _own(rng, n)
    return 7.3 - 9 * miss**2 / (1 + x[:, 2] + 2 * miss**2)


def _all_needed(rng, x, n):
    """Every ingredient has diminishing returns, and people weigh them differently."""
    return 2.5 + 6 * np.prod((0.1 + 0.9 * x) ** (0.25 * np.exp(0.5 * _own(rng, n, 4))), axis=2)


def _either_sweetener(rng, x, n):
    """Sweetness comes from the stronger of two sweeteners, and the second has an aftertaste for some."""
    sweetness = np.maximum(x[:, 0], x[:, 1] * np.exp(0.3 * _own(rng, n)))
    return 4 + 3 * np.tanh(1.5 * sweetness) - rng.exponential(0.8, (n, 1)) * x[:, 1] ** 3


def _clean_label(rng, x, n):
    """One flavour is liked, and the worst of three faults spoils it, by each person's own tolerance."""
    faults = x[:, 1:] * np.exp(0.25 * _own(rng, n, 3))
    return 6.3 + 1.5 * x[:, 0] - 2.5 * faults.max(axis=2) ** 2


def _ring(rng, x, n):
    """Two flavours may come in any proportion, but their joint strength has a personal best."""
    strength = np.hypot(x[:, 0], x[:, 3])
    return 4 + 3 / np.cosh((strength - rng.uniform(0.6, 0.8) - 0.12 * _own(rng, n)) / 0.2)


def _heat_seekers(rng, x, n):
    """Chilli burns less in fat. People range from loving the burn to hating it."""
    burn = 1 - np.exp(-3 * x[:, 2] * (1 - 0.7 * x[:, 1]))
    return 5.5 + rng.uniform(-3, 2, (n, 1)) * (burn - 0.5) + np.sin(np.pi * x[:, 0])


def _share_of_blend(rng, x, n):
    """Liking follows one ingredient's share of three, and falls faster above the ideal than below it."""
    miss = (x[:, 0] + 0.05) / (x[:, :3].sum(axis=1) + 0.15) - 0.35 - 0.07 * _own(rng, n)
    return 7 - 3.5 * np.tanh(np.where(miss > 0, 3.5, -2) * miss)


def _three_moods(rng, x, n):
    """Each person attends to one of three pairs of ingredients, and wants both of the pair high."""
    pairs = np.sqrt(x[:, :3] * x[:, 1:]).T
    return 4 + (3 + 0.5 * _own(rng, n)) * pairs[rng.choice(3, n, p=[0.5, 0.3, 0.2])]


def _named(*shapes):
    return {shape.__name__[1:].replace("_", " "): shape for shape in shapes}


TRIED = _named(_saturation, _ratio, _random_field, _weakest_link, _tilted_ridge)
TRIED |= _named(_overdose, _window, _two_styles, _distance, _non_tasters)
TRIED |= _named(_crater, _staircase, _moving_ideal, _all_needed)
FRESH = _named(_either_sweetener, _clean_label, _ring, _heat_seekers, _share_of_blend, _three_moods)
