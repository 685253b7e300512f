"""From a wide table to one entry a rating."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from panelsim.files.numbers import plain_numbers
from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.columns import Roles, rows_labelled
from panelsim.reading.entries import Entries, Labels, describe, labels_in, row_numbers
from panelsim.reading.marks import NOTHING, TEXT, read_marks
from panelsim.reading.options import ASSESSORS_IN_ROWS, ReadOptions
from panelsim.reading.strangers import all_doubts
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import is_summary
from panelsim.reading.wide import screening
from panelsim.reading.wide.block import Block, Indices
from panelsim.reading.wide.questionnaire import (
    Asked,
    asks_for_order,
    find_question,
    refuse_spread_answers,
    without_frame,
)
from panelsim.reading.wide.strangers import refuse_strangers
from panelsim.runtime.errors import InputError
from panelsim.runtime.limits import MAX_PRODUCTS, check_limit


def unpack_wide(table: Table, layout: str, roles: Roles, options: ReadOptions) -> Entries:
    people_down = layout == ASSESSORS_IN_ROWS
    labelling = roles.assessor if people_down else roles.product
    block, names, order = _products(_block(table, people_down, roles, options), bool(roles.product))
    lines, people = block.lines, block.people
    _check_header(block)
    if not options.product_column or not people_down:
        screening.refuse_echoes(block)
    refuse_strangers(block, all_doubts)

    def in_table(line: Indices, person: Indices) -> tuple[Indices, Indices]:
        return (lines[line], people[person]) if people_down else (people[person], lines[line])

    cells = block.cells(lines, slice(None) if people_down and len(people) == len(table.rows) else people)
    values, scale = read_marks(table.texts, cells, options, lambda *at: table.place(*map(int, in_table(*at))))
    rated = ~np.isnan(values)
    person, line = np.nonzero(rated.T)
    if len(person) == 0:
        raise _no_block(table)
    columns, rows = in_table(line, person)
    across, down = (lines, people) if people_down else (people, lines)
    filled, places = rated.any(axis=0 if people_down else 1), person if people_down else line
    table.account.leave_rows(
        table.rows[down[~filled]], "no rating", [] if people_down else np.array(names)[~filled].tolist()
    )
    unrated = ~rated.any(axis=1 if people_down else 0)
    table.leave_out(across[unrated].tolist(), "no rating")
    table.use(across[~unrated].tolist(), "product" if people_down else "assessor")
    role = "assessor" if people_down else "product"
    by_row = (
        labels_in(table, labelling, down[filled], role) if labelling else row_numbers(table, down[filled])
    )
    by_row = Labels(by_row.codes[(np.cumsum(filled) - 1)[places]], by_row.names)
    header = pa.array(
        names if people_down else [table.names[column] for column in people]
    ).dictionary_encode()
    by_column = Labels(header.indices.to_numpy(), header.dictionary).take(line if people_down else person)
    assessor, product = (by_row, by_column) if people_down else (by_column, by_row)
    return Entries(
        table, layout, roles, assessor, product, values[line, person], rows, columns,
        {role: describe(table, labelling)}, scale,
        position=None if order is None else _positions(block, order)[line, person],
    )  # fmt: skip


def _block(table: Table, people_down: bool, roles: Roles, options: ReadOptions) -> Block:
    labelling, chosen = (roles.assessor, roles.product) if people_down else (roles.product, roles.assessor)
    counters = [] if table.names[0] else [0]
    columns = np.array(
        chosen or np.setdiff1d(np.arange(len(table.names)), [*roles.taken, *counters]), np.intp
    )
    rows, label = np.arange(len(table.rows)), labelling[0] if labelling else None
    if len(columns) < 2:
        raise _no_block(table)
    if people_down:
        return Block(table, options, True, label, columns, rows)
    check_limit(len(rows), 20 * MAX_PRODUCTS, "rows of products")
    traits = [rows_labelled(table, name) for name in options.trait]
    block = Block(table, options, False, label, rows[~np.any([rows < 0, *traits], axis=0)], columns)
    return block if chosen else _only_people(block)


def _only_people(block: Block) -> Block:
    """Beside products in rows may stand their descriptions, codes and prices."""
    kinds, values, names = block.scores.kinds, block.scores.values, block.peoples_names
    filled, text = (kinds != NOTHING).sum(axis=0), (kinds == TEXT).sum(axis=0)
    worded = (text > 0.75 * filled) & (text.sum() < filled.sum() / 2)
    top = np.nanmedian(np.fmax.reduce(values, axis=0)) if np.isfinite(values).any() else np.inf
    beyond = ((values > (15 if top <= 15 else 100)).sum(axis=0) > 0.8 * filled) & (top <= 100)
    initials = headings.initials_among(names)
    named = [
        headings.is_extra(name) and not (headings.may_name_product(name) or name in initials)
        for name in names
    ]
    foreign = [is_summary(name) for name in names]
    unwanted = np.flatnonzero(worded | ((beyond | named) & ~np.array(foreign)))
    return block.without_people(dict.fromkeys(unwanted.tolist(), "not an assessor's ratings"))


def _products(block: Block, are_listed: bool) -> tuple[Block, list[str], Indices | None]:
    """The block of products alone, their names, and any columns that give each one's serving position."""
    if not block.people_down:
        return (block := screening.only_products(block)), block.names, None
    if are_listed:
        listed = replace(block, options=replace(block.options, is_product=tuple(block.names)))
        block = screening.without_summaries(listed)
        typed = block.options.product_column
        return block, [_as_listed(block, line, typed[line]) for line in range(len(typed))], None
    refuse_spread_answers(block)
    if (asked := find_question(block)) is None:
        block = screening.only_products(block)
        return block, _without_questions(block, without_frame(block.names)), None
    names, order = {block.lines[line]: name for line, name in asked.products.items()}, _order(block, asked)
    block = screening.without_summaries(_only_asked(block, asked))
    fractions = (block.scores.values % 0.5 > 0).sum(axis=1) > 0
    labelled = np.array([is_summary(names.get(line, "")) for line in block.lines])
    block = block.without(labelled & fractions & ~fractions[~labelled].any(), "labelled as a summary")
    products = [
        names.get(line) or asked.product_in(name) for line, name in zip(block.lines, block.names, strict=True)
    ]
    block.table.account.notes.append(f"The ratings are the answers to {quoted(asked.question)}.")
    orders = np.array([order[name] for name in products]) if set(order) >= set(products) else None
    return block, _without_questions(block, products), orders


def _as_listed(block: Block, line: int, typed: str) -> str:
    """Under a header of two rows, the user may list the lower headings alone."""
    lower = block.table.aliases.get(block.table.numbers[block.lines[line]], ("",))[-1]
    return lower if lower.casefold() == typed.casefold() else block.names[line]


def _only_asked(block: Block, asked: Asked) -> Block:
    """A column outside the questions could still be a product whose heading is worded differently."""
    lines = np.arange(len(block.lines))
    chosen = np.isin(lines, list(asked.products)) | block.vouched_for
    if screening.numeric(block)[chosen].mean() > 0.5:  # a matrix of ratings may end in a box for remarks
        chosen &= (block.count(TEXT) < block.filled) | (block.filled == 0)
    if not block.options.rating_column:
        loose = ~chosen & ~np.isin(lines, [line for each in asked.others.values() for line in each])
        aside = [
            headings.is_extra(name)
            or asked.is_another_question(name)
            or (headings.is_question(name) and not headings.is_liking(name))
            for name in block.names
        ]
        outsiders = loose & screening.numeric(block) & ~np.array(aside)
        screening.refuse_lookalikes(block, outsiders, chosen, f"the others answer {quoted(asked.question)}")
    return block.without(~chosen, "another question")


def _without_questions(block: Block, names: list[str]) -> list[str]:
    """One product's ballot has a column for its aroma, its texture and so on."""
    asked_about = headings.ATTRIBUTE
    if not all(headings.mentions(name, ("overall",)) for name in names):
        asked_about += ("overall",)

    def is_question(name: str, heading: str) -> bool:
        asks = headings.is_question(heading) or headings.is_rating(name)
        other_question = headings.is_question(name) and not headings.is_liking(name)
        return (
            headings.is_attribute(name) or other_question or (asks and headings.mentions(name, asked_about))
        )

    doubtful = np.array(list(map(is_question, names, block.names, strict=False)), bool) & ~block.vouched_for
    if doubtful.any():
        raise block.ask_whether_products(doubtful, "the heading suggests a question")
    return names


def _order(block: Block, asked: Asked) -> dict[str, int]:
    found = [lines for question, lines in asked.others.items() if asks_for_order(question)]
    return {product: int(block.lines[line]) for lines in found[:1] for line, product in lines.items()}


def _positions(block: Block, columns: Indices) -> Indices:
    block.table.use(columns.tolist(), "position")
    numbers = plain_numbers(block.table.texts)[block.cells(columns, block.people)]
    return np.where(np.isin(numbers, np.arange(1, 1000)), numbers, 0).astype(np.intp)


def _check_header(block: Block) -> None:
    table, across = block.table, block.lines if block.people_down else block.people
    names = pd.Index([table.names[column] for column in across])
    if len(names) < 2 or len(block.lines) == 0:
        raise _no_block(table)
    numbers = plain_numbers(pa.array(list(names), pa.string()))
    like_ratings = np.isin(numbers[:50], block.scores.values[:50, :1000]) | (names[:50] == "")
    if like_ratings.all() and not (np.diff(numbers) > 0).all() and not headings.is_heading(table.names[0]):
        raise InputError(
            f"The first row of {table.source} holds ratings. Add a header that names the columns."
        )
    if (names == "").any():
        raise InputError(
            f"Column {table.numbers[across[(names == '').argmax()]]} of {table.source} holds ratings "
            "but has no heading. Name it or remove it."
        )
    if names.has_duplicates and not block.options.repeats:
        raise Question(
            f"Several columns of {table.source} are headed {quoted(names[names.duplicated()][0])}. Rename "
            "them.",
            [Choice("they are replicates", {"repeats": True})],
        )


def _no_block(table: Table) -> InputError:
    return InputError(
        f"Found no table of ratings in {table.source}, whose columns are {headings_listed(table.names)}. "
        "With one rating a row, name its columns with --assessor-column, --product-column and "
        "--rating-column."
    )
