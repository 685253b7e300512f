"""Users' recipe tables as arrays, matched to the rated products."""

from collections.abc import Collection, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from panelsim.files.words import listed
from panelsim.modelling.engine import Array
from panelsim.reading.products import read_product_table
from panelsim.reading.profile import read_profile
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_INGREDIENTS, check_limit

type Recipes = pd.DataFrame | Path | str


def recipe_table(
    recipes: Recipes,
    ingredients: Sequence[str] | None = None,
    measured: bool = False,
    rated: Collection[object] = (),
) -> pd.DataFrame:
    """Indexed by product, with a column of floats for each ingredient: these ones, if they are given."""
    if not isinstance(recipes, pd.DataFrame | Path | str):
        raise InputError(
            "Recipes must be a table or a file, with a row a product and a column an ingredient."
        )
    table = _as_it_stands(recipes, ingredients) if isinstance(recipes, pd.DataFrame) else None
    if table is None:
        read = read_profile if measured else read_product_table
        table = read(recipes, rated=rated, quantities=ingredients or ()).set_index("product")
    if ingredients is None:
        check_limit(table.shape[1], MAX_INGREDIENTS, "ingredients")
        return table
    found = match_labels(pd.Index(ingredients), table.columns)
    if (found < 0).any() and measured:
        raise InputError(
            f"The profiles to predict have no column for {listed(pd.Index(ingredients)[found < 0])}."
        )
    if (found < 0).any():
        raise InputError(
            f"The recipes to predict have no column for {listed(pd.Index(ingredients)[found < 0])}. "
            "Give every ingredient of the tested recipes, with 0 where there is none."
        )
    if not measured and len(unknown := table.columns.delete(found)):
        raise InputError(
            f"The tested recipes had no {listed(unknown)}, so the ratings say nothing about its effect. "
            "Remove it from the recipes to predict."
        )
    return table.iloc[:, found].set_axis(list(ingredients), axis=1)


def _as_it_stands(frame: pd.DataFrame, ingredients: Sequence[str] | None) -> pd.DataFrame | None:
    """A frame that is already clean keeps its labels' types and its numbers' last digits."""
    table = frame.rename(columns=str)
    if not table.columns.is_unique:
        return None
    if "product" in table:
        table = table.set_index("product")
    elif ingredients is None or set(table) != set(ingredients):
        return None
    numeric = all(map(pd.api.types.is_numeric_dtype, table.dtypes))
    if not (numeric and table.size and table.index.is_unique):
        return None
    levels = table.to_numpy(dtype=float, na_value=np.nan)
    return pd.DataFrame(levels, table.index, table.columns) if np.isfinite(levels).all() else None


def levels_of(products: pd.Index, table: pd.DataFrame, kind: str = "recipe") -> Array:
    """The recipe of each rated product."""
    found = match_labels(products, table.index)
    if (found < 0).any():
        raise InputError(
            f"There is no {kind} for the rated {listed(products[found < 0])}. The {kind}s are for "
            f"{listed(table.index)}. Use the same product names in both, in a column called product."
        )
    return table.to_numpy()[found]


def match_labels(wanted: pd.Index, known: pd.Index) -> np.typing.NDArray[np.intp]:
    """Where each label is, or -1. Case, spaces and leading zeros matter only where they tell labels apart."""
    exact = {str(label): place for place, label in enumerate(known)}
    loose = pd.Index([_loosely(label) for label in known])
    clashes = loose.duplicated(keep=False) | known.astype(str).isin(wanted.astype(str))
    near = {label: place for place, label in enumerate(loose) if not clashes[place]}
    return np.array([exact.get(str(label), near.get(_loosely(label), -1)) for label in wanted], np.intp)


def _loosely(label: object) -> str:
    text = " ".join(str(label).casefold().split()).removesuffix(".0")
    return text.lstrip("0") if text.isdecimal() else text
