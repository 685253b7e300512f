"""What counting alone says about the best balance that a design of given sizes can have."""

from math import comb, gcd, lcm


def balancing_step(products: int, size: int) -> int:
    """Only a panel that is a multiple of this can serve all products, and all pairs, equally often."""
    pairs = products * (products - 1)
    return lcm(products // gcd(products, size), pairs // gcd(pairs, size * (size - 1)))


def pair_floors(products: int, size: int, assessors: int, spread: int) -> list[int]:
    """Each `low` for which counting allows all pairs to meet `low` to `low + spread` times.

    Replication is taken to be as even as it can be. The floor with the most room comes first.
    """
    mean = assessors * comb(size, 2) / comb(products, 2)
    floors = range(max(0, int(mean) - spread), int(mean) + 1)
    allowed = [low for low in floors if _counts_add_up(products, size, assessors, low, low + spread)]
    return sorted(allowed, key=lambda low: abs(low + spread / 2 - mean))


def least_pair_spread(products: int, size: int, assessors: int) -> int:
    """No design with even replication has pair counts closer together than this."""
    spread = 0
    while not pair_floors(products, size, assessors, spread):
        spread += 1
    return spread


def _counts_add_up(products: int, size: int, assessors: int, low: int, high: int) -> bool:
    """A product that is served r times has r × (size − 1) meetings.

    The `often` products are served once more than the `seldom` ones. The number of meetings between
    the two groups then fixes the number inside each, and all three must fit their pairs' limits.
    """
    served, often = divmod(assessors * size, products)
    seldom = products - often

    def limits(first: int, second: int, pairs: int) -> tuple[int, int]:
        return pairs * max(low, first + second - assessors), pairs * min(high, first, second)

    fewest, most = limits(served + 1, served, often * seldom)
    # The groups meet most when every block holds as even a share of each as it can.
    share, fuller = divmod(often * (served + 1), assessors)
    most = min(most, assessors * share * (size - share) + fuller * (size - 2 * share - 1))
    for members, times in ((often, served + 1), (seldom, served)):
        meetings = members * times * (size - 1)
        least_inside, most_inside = limits(times, times, members * (members - 1))
        fewest, most = max(fewest, meetings - most_inside), min(most, meetings - least_inside)
    # Meetings inside a group are counted from both sides, so they come in twos.
    return fewest + (fewest - seldom * served * (size - 1)) % 2 <= most
