"""Checking what a design is asked to be, before any work is done on it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from numbers import Integral

from panelsim.designs.kinds.table import kind_named
from panelsim.files.words import listed
from panelsim.runtime.errors import InputError, check_count
from panelsim.runtime.limits import MAX_ASSESSORS, MAX_PRODUCTS, MAX_RATINGS, check_limit

MAX_SERVINGS_EACH = 5_000


def product_names(products: int | Sequence[str]) -> tuple[str, ...]:
    if isinstance(products, str | float):
        raise InputError(f"`products` is {products!r}. Give a whole number, or a list of names.")
    count = int(products) if isinstance(products, int | Integral) else len(products)
    check_limit(count, MAX_PRODUCTS, "products")
    if count < 2:
        raise InputError(f"A design needs at least 2 products, not {count}.")
    if isinstance(products, int | Integral):
        return tuple(f"P{number}" for number in range(1, count + 1))
    names = tuple(str(name) for name in products)
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise InputError(f"Product {name!r} is listed {times} times. List it once, and ask for replicates.")
    if not all(name.strip() for name in names):
        raise InputError("One of the products has an empty name. Name it, or remove it from the list.")
    return names


def check_sizes(products: int, size: int, assessors: int, sessions: int, replicates: int, kind: str) -> None:
    counts = {"per_assessor": size, "assessors": assessors, "sessions": sessions, "replicates": replicates}
    for name, value in counts.items():
        check_count(name, value)
    if size > products:
        raise InputError(
            f"An assessor cannot get {size} different products out of {products}. "
            f"Serve at most {products} each, and ask for replicates to serve them again."
        )
    if kind_named(kind).serves_all and size < products:
        raise InputError(
            f"A {kind} design serves all {products} products to everyone, not {size}. "
            f"Serve {products} each, or choose the kind balanced."
        )
    servings = int(size) * int(replicates)
    check_limit(assessors, MAX_ASSESSORS, "assessors")
    check_limit(servings, MAX_SERVINGS_EACH, "servings for one assessor")
    check_limit(int(assessors) * servings, MAX_RATINGS, "servings")
    if sessions > servings:
        raise InputError(
            f"{servings} servings cannot fill {sessions} sessions. Use at most {servings} sessions."
        )
    if size == 1:
        raise InputError(
            "With 1 product each, no assessor links two products, so the design cannot connect them: a "
            "difference between products could not be told from one between people. Serve at least 2 each."
        )


def check_connectable(products: int, size: int, assessors: int) -> None:
    if assessors * (size - 1) < products - 1:
        raise InputError(
            f"A panel of {assessors} with {size} products each cannot connect {products} products. Products "
            f"are compared through assessors who taste both; that takes {products - 1} links, and each "
            f"assessor adds at most {size - 1}. Use at least {-(-(products - 1) // (size - 1))} assessors, "
            "or serve more each."
        )


def is_extra_warm_up(name: str | None, products: Sequence[str]) -> bool:
    """Whether the warm-up is a sample of its own, and not one of the products."""
    if name is None or name in products:
        return False
    if not name.strip():
        raise InputError("The warm-up has an empty name. Name it, or leave it out.")
    for product in products:
        if product.casefold().split() == name.casefold().split():
            raise InputError(
                f"The warm-up {name!r} is almost the product {product!r}. Type it the same way, or give a "
                "sample that is not under test a name of its own."
            )
    return True


def check_line_size(line_size: int, products: int) -> None:
    if check_count("line_size", line_size) >= products:
        raise InputError(
            f"A line of {line_size} leaves no choice among {products} products. Use a smaller one."
        )


def natural_order(names: Iterable[str]) -> list[str]:
    """P2 comes before P10."""

    def key(name: str) -> list[str]:
        return [
            part.rjust(20, "0") if part.isdecimal() else part for part in re.split(r"(\d+)", name.casefold())
        ]

    return sorted(names, key=key)


def index_of(name: str, products: Sequence[str], role: str) -> int:
    if name not in products:
        raise InputError(f"The {role} {name!r} is not one of the products {listed(products)}.")
    return products.index(name)
