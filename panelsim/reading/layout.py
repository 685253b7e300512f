"""Telling a long table from the two wide ones."""

import re
from dataclasses import replace

import numpy as np

from panelsim.files.grid import BLANK
from panelsim.files.questions import Choice, Question
from panelsim.files.words import listed
from panelsim.reading import headings
from panelsim.reading.columns import Roles, names_one_column, varies
from panelsim.reading.crossing import crossed_pair, forms_groups, is_text, repeats
from panelsim.reading.marks import TEXT, read_scores
from panelsim.reading.options import ASSESSORS_IN_ROWS, LONG, PRODUCTS_IN_ROWS, ReadOptions
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import CODE, NAME, PRODUCT, REMARK, words
from panelsim.runtime.errors import InputError

SAMPLE = 300
A_HINT = 1.4  # a small sign counts as so many times more people than products
_NUMBERED = re.compile(r"(\D*?)[\s_.\-]*(\d+)")


def find_layout(table: Table, roles: Roles, options: ReadOptions) -> tuple[str, Roles]:
    """The layout, and the roles completed with the column that labels the rows of a wide table."""
    if len(table.names) < 2:
        raise InputError(
            f"There is only one column in {table.source}. Ratings need several, separated by commas, "
            "semicolons or tabs."
        )
    listed_products = _lists_products(table, roles, options)
    if options.layout == LONG or (
        not (options.layout or listed_products) and _is_long(table, roles, options)
    ):
        return LONG, roles
    if options.layout:
        layout = options.layout
    elif roles.assessor or listed_products or options.rating_column or _asks_questions(table):
        layout = ASSESSORS_IN_ROWS
    elif roles.product:
        layout = PRODUCTS_IN_ROWS
    else:
        layout = _orientation(table, label_column(table, roles))
    roles = replace(roles, position=())
    if layout == ASSESSORS_IN_ROWS:
        products = roles.product if options.product_column else ()
        return layout, replace(roles, assessor=roles.assessor or label_column(table, roles), product=products)
    assessors = roles.assessor if options.assessor_column else ()
    return layout, replace(roles, assessor=assessors, product=roles.product or label_column(table, roles))


def _lists_products(table: Table, roles: Roles, options: ReadOptions) -> bool:
    """Several product columns are either a wide table's products or the parts of a long table's names."""
    if len(options.product_column) < 2 or options.rating_column:
        return False
    others = [name for column, name in enumerate(table.names) if column not in roles.taken]
    if roles.assessor and repeats(table, [*roles.assessor, *roles.session, *roles.replicate]):
        return False
    return not (
        any(map(headings.is_rating, others)) and all(forms_groups(table, each) for each in roles.product)
    )


def _asks_questions(table: Table) -> bool:
    return sum(headings.is_question(name) or headings.is_rating(name) for name in table.names[:SAMPLE]) > 1


def _identifiers(table: Table) -> list[int]:
    """Far into a row of people, `NR` is one more of them."""
    names, flat = table.names[:SAMPLE], len(table.rows) < len(table.names)
    initials = headings.initials_among(names[1:])
    return [
        column
        for column, name in enumerate(names)
        if headings.is_identifier(name)
        and not (column > 0 and name in initials)
        and not (column > 2 and flat and len(name) == 2 and not is_text(table, column))
    ]


def _is_long(table: Table, roles: Roles, options: ReadOptions) -> bool:
    """An identifier that repeats, or two columns that cross. Headings decide if nobody comes twice."""
    if options.rating_column:
        return names_one_column(table, options.rating_column)
    free = [column for column in range(min(len(table.names), SAMPLE)) if column not in roles.taken]
    names = [table.names[column] for column in free if not headings.is_extra(table.names[column])]
    initials = headings.initials_among(names)
    rated = sum(headings.is_rating(name) for name in names if name not in initials)
    if roles.assessor and roles.product and (varies(table.cells[roles.product[0]]) or rated == 1):
        return True
    ids = [column for column in _identifiers(table) if column in free and repeats(table, [column])]
    keys = roles.assessor or roles.product or ids[:1] or label_column(table, roles)
    if keys and repeats(table, [*keys, *roles.session, *roles.replicate]):
        return True
    if keys and repeats(table, keys):  # over several sittings
        return rated == 1 and len(names) < 3
    if not (roles.assessor or roles.product) and crossed_pair(table, free):
        return True
    if roles.product and not roles.assessor and len(names) > len(table.rows):
        return False  # each product has one row, and many columns
    grouped = any(forms_groups(table, column) for column in free[:30] if table.names[column] in names)
    one_ballot = 2 * sum(map(headings.is_attribute, names)) >= len(names) or (rated == 1 and not keys)
    one_ballot |= any(
        headings.is_attribute(name) and headings.mentions(name, headings.LIKING)
        for name in {*names} - initials
    )
    return (rated == 1 and len(table.names) < 4) or (grouped and one_ballot)


def label_column(table: Table, roles: Roles) -> tuple[int, ...]:
    """The column that names the rows of a wide table, if there is one: codes rather than names."""
    for column in _identifiers(table):
        if not repeats(table, [column]):
            return (column,)
    first = table.names[0]
    aside = headings.is_extra(first) or headings.mentions(first, REMARK)
    if 0 in roles.taken or (aside and not headings.mentions(first, NAME)):
        return ()
    cells = table.cells[:SAMPLE, :SAMPLE]
    scores = read_scores(table.texts, cells)
    if not first or first == "#":
        return (0,)
    if (scores.kinds[0] == TEXT).mean() > 0.5:
        return () if np.isin(cells[0], cells[1:]).mean() > 0.8 and repeats(table, [0]) else (0,)
    values, others = scores.values[0][np.isfinite(scores.values[0])], scores.values[1:]
    counts_up = len(values) > 2 and bool((np.diff(values) > 0).all()) and not (values % 1).any()
    beyond = np.sum(values > np.nanmax(others, initial=0)) > len(values) / 2
    return (0,) if counts_up or beyond else ()


def _orientation(table: Table, label: tuple[int, ...]) -> str:
    """Words in the labels decide; then the shape, since a panel has more people than products."""
    across = [name for column, name in enumerate(table.names) if column not in label and name]
    across = [name for name in across[:SAMPLE] if not headings.is_extra(name)] + across[SAMPLE:]
    down = table.texts.take(table.cells[label[0], :SAMPLE]).to_pylist() if label else []
    rows, columns = len(table.rows), max(len(across), 1)
    stems = _stem(down), _stem(across[:SAMPLE])
    corner = words(table.names[label[0]]) if label else ()
    lean = 1 if rows > columns else -1
    ratio, longer = max(rows / columns, columns / rows), max(rows, columns)
    numbered = (stems[0] is not None or not label) - (stems[1] is not None)
    many, few = (down, across) if lean == 1 else (across, down)
    # P1 is a panellist or a product, and a few codes may be on people's badges or on cups.
    may_be_products = _like_people(many) < 0 and longer < 20 and (ratio < 2 or _like_people(few) > 0)
    clues = (
        _is_of_people(stems[0], headings.ASSESSOR, PRODUCT)
        - _is_of_people(stems[1], headings.ASSESSOR, PRODUCT),
        _is_of_people(corner[0], headings.ASSESSOR, PRODUCT) if corner else 0,
        lean * (ratio >= 3 or (ratio >= 2 and longer >= 30)),
        _is_of_people(stems[0], ("a", "c", "j"), ()) - _is_of_people(stems[1], ("a", "c", "j"), ()),
        lean * (numbered == lean and ratio > 1 and not may_be_products),
        lean == 1 and "id" in corner,
        lean * (ratio * A_HINT ** (lean * _hints(table, label, down, across) + (longer >= 20)) >= 3),
    )
    verdict = next((clue for clue in clues if clue), 0)
    if not verdict:
        raise Question(
            f"Cannot tell whether the {rows:,} rows{f' ({listed(down, 2)})' if down else ''} or the "
            f"{columns:,} columns ({listed(across, 2)}) of {table.source} are the assessors.",
            [
                Choice("each row is an assessor", {"layout": ASSESSORS_IN_ROWS}),
                Choice("each row is a product", {"layout": PRODUCTS_IN_ROWS}),
            ],
        )
    return ASSESSORS_IN_ROWS if verdict > 0 else PRODUCTS_IN_ROWS


def _hints(table: Table, label: tuple[int, ...], down: list[str], across: list[str]) -> int:
    """How many more small signs say that the rows are people than that the columns are."""
    corner = table.names[label[0]] if label else ""
    generic = set(words(corner)) <= {*NAME, *CODE}
    filled = np.delete(table.cells[:SAMPLE, :SAMPLE], label, axis=0) != BLANK
    # In incomplete blocks, everyone has the same number of servings.
    even_rows, even_columns = (int(np.ptp(filled.sum(axis=axis)) == 0) for axis in (0, 1))
    by_corner = headings.mentions(corner, NAME) if generic else -1  # the words for people are few, and known
    return by_corner + 2 * (even_rows - even_columns) + _like_people(down) - _like_people(across[:SAMPLE])


def _like_people(labels: list[str]) -> int:
    """People go by initials, or by a name and an initial. Products go by letters, P1 or a cup's code."""
    if not labels:
        return 0
    shortened, lettered = (
        np.mean([bool(re.fullmatch(form, label)) for label in labels]) > 0.75
        for form in (r"\w+ [A-Z]\.|[A-Z]\. ?\w+\.?", r"[A-Z]|P\d+")
    )
    return int(shortened or bool(headings.initials_among(labels))) - int(lettered) - 2 * _are_cups(labels)


def _are_cups(labels: list[str]) -> bool:
    """Three digits at random, where a panel is numbered nearly in a row."""
    codes = [int(label) for label in labels if re.fullmatch(r"[1-9]\d\d", label)]
    return len(codes) == len(labels) > 2 and bool(np.median(np.diff(np.sort(codes))) > 10) and len(codes) < 20


def _stem(labels: list[str]) -> str | None:
    """What nearly all the labels have before a number: "judge" for Judge 1, Judge 2; "" for 1, 2."""
    stems = [found[1].casefold() for label in labels if (found := _NUMBERED.fullmatch(label))]
    commonest = max(set(stems), key=stems.count, default="")
    return commonest if stems.count(commonest) > 0.75 * len(labels) else None


def _is_of_people(word: str | None, people: tuple[str, ...], products: tuple[str, ...]) -> int:
    return (word in people) - (word in products)
