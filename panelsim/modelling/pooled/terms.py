"""Terms: products of up to three factors, each one of the field's shapes applied to an input.

A term is an array of factors by genes. Continuous genes are standard normal before the ratings are seen,
and `constants` turns them into amounts. Ingredients are standardised to run from -1 to 1.
"""

import math

import numpy as np

from panelsim.modelling.engine import Array
from panelsim.runtime.compiled import kernel

MOST_FACTORS, GENES = 3, 10
# SPREAD is how far people's own centres differ. SIZE and OWN_SIZE, of the first factor, are the likely
# size of the term's coefficient and of people's departures from it.
SHAPE, INPUT, FIRST, SECOND, MIX, CENTRE, WIDTH, SPREAD, SIZE, OWN_SIZE = range(GENES)
ABSENT, LINE, SQUARE, BELL, RISE, FALL, KINK, ABOVE, BELOW, WAVE = range(10)
WITH_WIDTH = (BELL, RISE, FALL, WAVE)
LEVEL, LOG, SUM, RATIO = range(4)
COLUMNS = 2 + 2 * MOST_FACTORS
CENTRE_SD = 0.5


@kernel
def count_factors(term: Array) -> int:
    count = 0
    while count < MOST_FACTORS and term[count, SHAPE] != ABSENT:
        count += 1
    return count


@kernel
def constants(factor: Array, zero: Array) -> tuple[float, float, float, float, float]:
    """The input's mix, its origin and unit, the shape's width, and the SD of people's own centres.

    The mix is the weight of a sum's second ingredient, or what a logarithm adds to an amount of `zero`.
    """
    kind, shape, mix, middle, unit = factor[INPUT], factor[SHAPE], 0.0, 0.0, 1.0
    if kind == SUM:
        mix = factor[MIX]
        unit = math.sqrt(1 + mix**2)
    elif kind != LEVEL:
        mix, unit = 0.25 * math.exp(0.7 * factor[MIX]), 0.0
        for place in range(2 if kind == RATIO else 1):
            start = mix - zero[int(factor[FIRST + place])]
            middle += (1 - 2 * place) * math.log(start - 0.2)
            unit += (math.log((start + 1) / (start - 1)) / 2) ** 2
        unit = math.sqrt(unit)
    width = 0.5
    if shape == BELL:
        width = 0.6 * math.exp(0.4 * factor[WIDTH])
    elif shape in (RISE, FALL):
        width = 0.35 * math.exp(0.5 * factor[WIDTH])
    elif shape == WAVE:
        width = 0.28 * math.exp(0.35 * factor[WIDTH])
    spread = 0.0 if shape == LINE else width * min(max(0.4 + 0.35 * factor[SPREAD], 0.0), 0.85)
    return mix, middle + CENTRE_SD * factor[CENTRE] * unit, unit, width, spread


@kernel
def _shaped(shape: float, gap: float, width: float, blur: float) -> tuple[float, float, float]:
    """The shape and its first two derivatives. Corners are rounded by `blur`, as a panel's mean is."""
    if shape == LINE:
        return gap, 1.0, 0.0
    if shape == SQUARE:
        return gap**2, 2 * gap, 0.0
    z = gap / width
    if shape == BELL:
        height = math.exp(-(z**2) / 2)
        return height, -z * height / width, (z**2 - 1) * height / width**2
    if shape == WAVE:
        height = math.sin(z)
        return height / 2, math.cos(z) / (2 * width), -height / (2 * width**2)
    if shape in (RISE, FALL):
        rate = (2 if shape == RISE else -2) / width
        height = 1 / (1 + math.exp(min(-rate * gap, 50.0)))
        slope = rate * height * (1 - height)
        return height, slope, rate * slope * (1 - 2 * height)
    length = math.sqrt(gap**2 + blur**2) + 1e-12
    bend = 0.7 * blur**2 / length**3
    if shape == KINK:
        return length, gap / length, bend
    side = 1 if shape == ABOVE else -1
    return (length + side * gap) / 2, (gap / length + side) / 2, bend / 2


@kernel
def fill_columns(term: Array, levels: Array, zero: Array, varying: bool, out: Array) -> None:
    """Write the term at each recipe to `out[0]`.

    Rows 1, 3 and 5 are its slopes in each factor's centre. If people are `varying`, rows from 1 are instead
    the independent ways in which their own centres move the term: a Hermite series, to second order.
    """
    count, size = count_factors(term), levels.shape[1]
    for index in range(count):
        factor = term[index]
        mix, origin, unit, width, spread = constants(factor, zero)
        a, b, kind, shape = int(factor[FIRST]), int(factor[SECOND]), factor[INPUT], factor[SHAPE]
        blur, step = (0.8 * spread, spread) if varying else (0.0, 1.0)
        for j in range(size):
            amount = levels[a, j]
            if kind == SUM:
                amount += mix * levels[b, j]
            elif kind != LEVEL:
                below = max(levels[b, j] - zero[b] + mix, 1e-9) if kind == RATIO else 1.0
                amount = math.log(max(amount - zero[a] + mix, 1e-9) / below)
            height, slope, bend = _shaped(shape, (amount - origin) / unit, width, blur)
            so_far = out[0, j] if index else 1.0
            if index == 1:
                out[2 * count + 1, j] = out[1, j] * step * slope
            elif index == 2:
                out[2 * count + 1, j] *= height
            for row in range(1, 2 * index + 1):
                out[row, j] *= height
            out[0, j] = so_far * height
            out[2 * index + 1, j] = -so_far * step * slope
            out[2 * index + 2, j] = so_far * step**2 * bend / math.sqrt(2)
    for row in range(2 * count + 1 + (count > 1), COLUMNS):
        for j in range(size):
            out[row, j] = 0.0


@kernel
def columns_of(terms: Array, levels: Array, zero: Array, varying: bool) -> Array:
    """Slots by the rows of `fill_columns` by recipes, and two more slots for the constant and the means."""
    columns = np.zeros((len(terms) + 2, COLUMNS, levels.shape[1]))
    for slot in range(len(terms)):
        fill_columns(terms[slot], levels, zero, varying, columns[slot])
    for j in range(levels.shape[1]):
        columns[-2, 0, j] = 1.0
    return columns
