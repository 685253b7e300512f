"""Sensory attributes of the products: their means, or a trained panel's raw sheet."""

import numpy as np
import pandas as pd

from panelsim.files.sources import Source
from panelsim.reading.columns import find_roles
from panelsim.reading.entries import labels_in, sorted_naturally
from panelsim.reading.headings import is_heading
from panelsim.reading.marks import read_scores
from panelsim.reading.options import ReadOptions
from panelsim.reading.products import read_product_table
from panelsim.reading.tables import load_table
from panelsim.reading.vocabulary import words


def read_profile(source: Source, *, sheet: str | int | None = None) -> pd.DataFrame:
    """A `product` column, then a column of floats for each attribute. A raw sheet is averaged by product."""
    table = load_table(source, sheet, is_heading)
    roles = find_roles(table, ReadOptions())
    if not roles.product or len(set(table.cells[roles.product[0]])) == len(table.rows):
        return read_product_table(source, "profile", sheet=sheet)
    products = sorted_naturally(labels_in(table, roles.product, np.arange(len(table.rows)), "product"))
    values = read_scores(table.texts, table.cells).values
    attributes = {
        name: values[column]
        for column, name in enumerate(table.names)
        if name and column not in roles.taken and np.isfinite(values[column]).any()
        if not {"id", "ideal", "liking"} & set(words(name))
    }
    means = pd.DataFrame(attributes).groupby(products.codes).mean()
    return pd.concat([pd.Series(products.names.to_pylist(), name="product"), means], axis=1)
