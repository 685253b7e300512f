"""A blinding key: each product's codes, without who gets them."""

import numpy as np
import pandas as pd

from panelsim.files.numbers import plain_numbers
from panelsim.files.sources import Source
from panelsim.reading.design.layouts import ASSESSOR, is_heading
from panelsim.reading.headings import product_rank
from panelsim.reading.phrases import yes_or_no
from panelsim.reading.tables import load_table
from panelsim.reading.vocabulary import naming, words


def read_key(source: Source) -> pd.DataFrame | None:
    """`product` with a `code` or a `sample` number, and position 0 for a warm-up. None for a whole design."""
    table = load_table(source, None, is_heading)
    said = ["".join(words(name)) for name in table.names]
    codes = [column for column, name in enumerate(said) if name.endswith("code")]
    products = [
        column for column, name in enumerate(table.names) if product_rank(name) and column not in codes
    ]
    products.sort(key=lambda column: product_rank(table.names[column]) or ())
    if len(said) == 2 and len(codes) == 1:
        products = [1 - codes[0]]
    if (
        any(naming(name, (*ASSESSOR, "block")) for name in table.names)
        or not products
        or len(codes + products) < 2
    ):
        return None
    columns = {"product": products[:1], "sample": products[1:2], "code": codes[:1]}
    key = pd.DataFrame(
        {name: table.texts.take(table.cells[each[0]]).to_pylist() for name, each in columns.items() if each}
    )
    for column, name in enumerate(said):
        texts = table.texts.take(table.cells[column])
        if name == "session":
            key["session"] = plain_numbers(texts)
        if name == "warmup":
            key["position"] = np.where((yes_or_no(texts) == 1) | (plain_numbers(texts) > 0), 0, 1)
    key.attrs["source"] = table.source
    return key
