"""Every kind of design. A scenario's choices, the command's help and the report all come from here.

A kind is a function from a request to an order. Its docstring is the method that the report prints. It
imports what it needs only when called, since `--help` reads this file.
"""

from collections.abc import Callable
from inspect import getdoc
from typing import TYPE_CHECKING, NamedTuple

from panelsim.runtime.errors import InputError

if TYPE_CHECKING:
    from panelsim.designs.counting import Order
    from panelsim.designs.sittings import Request

Builder = Callable[["Request"], "Order"]


class Kind(NamedTuple):
    order: Builder
    method: str
    serves_all: bool = False
    needs_profile: bool = False  # and so gives up pair balance on purpose
    redrawn: bool = False  # every study draws its own, where other kinds are only relabelled


KINDS: dict[str, Kind] = {}


def kind_named(name: str) -> Kind:
    if name not in KINDS:
        raise InputError(f"There is no kind of design called {name!r}. Choose one of: {', '.join(KINDS)}.")
    return KINDS[name]


def _kind(name: str, **traits: bool) -> Callable[[Builder], Builder]:
    def register(order: Builder) -> Builder:
        KINDS[name] = Kind(order, " ".join((getdoc(order) or "").split()), **traits)
        return order

    return register


@_kind("complete", serves_all=True)
def _complete(request: Request) -> Order:
    """Everyone gets every product. In a single sitting the orders come from Williams's Latin squares, in
    which each product takes each position, and follows each other product, equally often."""
    return _balanced(request)


@_kind("balanced")
def _balanced(request: Request) -> Order:
    """Blocks and serving orders were searched for until the counts were as level as counting allows, or a
    fixed amount of work was spent. Assessors are listed so that any first part of the list is nearly
    balanced too: fill the places from the top. The seed decides which product takes which part."""
    from panelsim.designs.kinds.balanced import balanced_order

    return request.cast[balanced_order(*request.sizes)]


@_kind("sensory-informed", needs_profile=True)
def _sensory_informed(request: Request) -> Order:
    """Products that lie far apart in their standardised profiles are served together more often, as far as
    an A-efficiency of 0.99 allows. This gives up pair balance on purpose. The first 3 and the first 4
    servings are designs of the same kind. Fill the places from the top of the list."""
    from panelsim.designs.kinds.sensory import sensory_order

    assert request.distance is not None
    return request.cast[sensory_order(request.distance[request.cast][:, request.cast], *request.sizes[1:])]


@_kind("random", redrawn=True)
def _random(request: Request) -> Order:
    """Each assessor's products and their order were drawn at random. This is a baseline for comparison: a
    balanced design costs no more to run."""
    from panelsim.designs.search.random_blocks import random_order

    return random_order(request)
