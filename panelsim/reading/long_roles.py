"""Which columns of a long table are the assessor, the product and the rating, where headings do not say."""

from dataclasses import replace

import numpy as np

from panelsim.files.grid import distinct
from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.files.words import quoted
from panelsim.reading import crossing, headings
from panelsim.reading.columns import Roles, varies, which_column
from panelsim.reading.marks import MOST_LABELS, NOTHING, read_scores
from panelsim.reading.options import ASSESSORS_IN_ROWS, PRODUCTS_IN_ROWS, ReadOptions
from panelsim.reading.tables import Table
from panelsim.reading.vocabulary import PRODUCT, REMARK, naming, words


def find_long_roles(table: Table, roles: Roles, options: ReadOptions) -> tuple[Roles, int]:
    """The completed roles, and the column of ratings."""
    rating = table.column(options.rating_column) if options.rating_column else None
    free = [
        column
        for column, name in enumerate(table.names[: crossing.MOST_COLUMNS])
        if column not in (*roles.taken, rating) and name and varies(table.cells[column])
    ]
    labels = [column for column in free if not headings.is_rating(table.names[column])]
    named_product = bool(roles.product)
    if not roles.assessor:
        roles = _with_assessor(table, roles, labels)
    labels = [column for column in labels if column not in roles.taken]
    if not roles.product:
        roles = replace(roles, product=(_product(table, roles, labels, options),))
    elif roles.assessor and named_product and not options.product_column and options.design is None:
        _refuse_rival_product(table, roles, labels)
    return roles, _rating(table, roles, options, named_product) if rating is None else rating


def _with_assessor(table: Table, roles: Roles, free: list[int]) -> Roles:
    """With none found, each row is another person."""
    ids = [column for column in free if headings.is_identifier(table.names[column])]
    if ids := [column for column in ids if crossing.repeats(table, [column])]:
        return replace(roles, assessor=(ids[0],))
    if not roles.product:
        return _with_crossed_pair(table, roles, free)
    found = crossing.crossing(table, [*roles.product, *roles.session, *roles.replicate], free)
    found = [column for column in found if not headings.is_attribute(table.names[column])]
    if len(found) == 1:
        return replace(roles, assessor=(found[0],))
    found = found or [column for column in free if _may_be_people(table, column)]
    if len(found) == 1 and len(free) == 1:
        return replace(roles, assessor=(found[0],))
    if found:
        names = [table.names[column] for column in found]
        raise which_column(
            table, names, "assessor", Choice("each row is another person", {"ignore_column": names})
        )
    return roles


def _may_be_people(table: Table, column: int) -> bool:
    counts, name = crossing.sizes(table.cells[column]), table.names[column]
    if len(counts) < 3 or not crossing.repeats(table, [column]) or headings.is_attribute(name):
        return False
    if headings.is_extra(name) and not headings.mentions(name, ("name", "email", "id")):
        return False
    many = len(counts) > MOST_LABELS and not (read_scores(table.texts, table.cells[column]).values % 1).any()
    return many or crossing.forms_groups(table, column)


def _with_crossed_pair(table: Table, roles: Roles, free: list[int]) -> Roles:
    """A panel has more people than products, but only a wide margin makes that sure."""
    if (pair := crossing.crossed_pair(table, free) or _only_pair(table, free)) is None:
        return roles
    many, few = (len(crossing.sizes(table.cells[column])) for column in pair)
    # Beside a column with a noun of its own, such as Bread, a bare Name is left for the people.
    named = many > few and words(table.names[pair[0]]) in (("name",), ("names",))
    if many < 3 * few and (many < 2 * few or many < 20) and not (named and many >= 10):
        raise which_column(table, [table.names[column] for column in pair], "assessor")
    return replace(roles, assessor=pair[:1])


def _only_pair(table: Table, free: list[int]) -> tuple[int, int] | None:
    """Two columns beside the ratings may cross unevenly, as in incomplete blocks."""
    if len(free) != 2 or len(table.names) != 3 or not all(crossing.repeats(table, [each]) for each in free):
        return None
    few, many = sorted(free, key=lambda column: len(crossing.sizes(table.cells[column])))
    return (many, few) if crossing.crosses(table, [many], few) else None


def _crossing_people(table: Table, roles: Roles, free: list[int]) -> list[int]:
    keys = [*roles.assessor, *roles.session, *roles.replicate]
    return crossing.crossing(table, keys, free) if roles.assessor and crossing.repeats(table, keys) else []


def _product(table: Table, roles: Roles, free: list[int], options: ReadOptions) -> int:
    plain = [column for column in free if not headings.is_attribute(table.names[column])]
    found = _crossing_people(table, roles, plain)
    found = [column for column in found if not any(_is_code_for(table, column, each) for each in found)]
    worded = [column for column in found if crossing.is_text(table, column)]
    if len(worded) == 1 or len(found) == 1:
        twins = [each for each in plain if crossing.same_groups(table, each, (worded or found)[0])]
        return max(twins, key=lambda each: crossing.is_text(table, each))  # names rather than numbers
    plain = [column for column in plain if not headings.is_extra(table.names[column])]
    rated = any(map(headings.is_rating, table.names)) or options.rating_column
    if not found and len(plain) == 1 and rated and (roles.assessor or len(table.names) == 2):
        return plain[0]
    found = found or [column for column in plain if crossing.forms_groups(table, column)]
    wide = Choice("each row holds one assessor's ratings of several products", {"layout": ASSESSORS_IN_ROWS})
    turned = Choice("each row holds one product's ratings by several assessors", {"layout": PRODUCTS_IN_ROWS})
    layouts = [turned, wide] if len(table.rows) < len(table.names) else [wide]
    if not found:
        raise Question(
            f"Cannot tell which column of {table.source} is the product. Its columns are "
            f"{headings_listed(table.names, 40)}. If only a title names each product, add a column for it.",
            [Choice("one of them is", fill_in="product_column", among=table.names), *layouts],
        )
    liking = [name for name in table.names if headings.is_liking(name) and not options.rating_column]
    with_it = {"rating_column": liking[0]} if len(liking) == 1 else {}
    raise which_column(table, [table.names[column] for column in found], "product", *layouts, with_it=with_it)


def _is_code_for(table: Table, column: int, other: int) -> bool:
    return column != other and crossing.decides(table, column, other)


def _refuse_rival_product(table: Table, roles: Roles, free: list[int]) -> None:
    """A column called `Sample` may hold only the serving position or the number on the cup."""
    named = roles.product[0]
    noun = (naming(table.names[named], PRODUCT) or ("",))[0]
    worded = crossing.is_text(table, named)
    if noun.startswith("prod") and worded:
        return
    aside = (*headings.CONDITION, *headings.ATTRIBUTE)
    free = [column for column in free if not headings.is_extra(table.names[column])]
    free = [column for column in free if not headings.mentions(table.names[column], aside)]
    for rival in _crossing_people(table, roles, free):
        numbers_servings = crossing.counts_servings(table, rival)
        likelier = crossing.is_text(table, rival) or not (
            worded or noun.startswith("prod") or numbers_servings
        )
        likelier |= (
            not noun.startswith("prod") and crossing.counts_servings(table, named) and not roles.position
        )
        if likelier and not crossing.decides(table, rival, named):
            raise which_column(table, [table.names[rival], table.names[named]], "product")


def _rating(table: Table, roles: Roles, options: ReadOptions, named_product: bool) -> int:
    """The one column that is named as the liking or, failing that, the only one that could be."""
    free = [column for column, name in enumerate(table.names) if column not in roles.taken and name]
    named = [column for column in free if headings.is_rating(table.names[column])]
    worked_out = [column for column in named if _is_fixed(table, column, roles)]  # such as a product's mean
    if any(headings.is_liking(table.names[column]) for column in named if column not in worked_out):
        named = [column for column in named if column not in worked_out]
    if len(named) == 1 and headings.is_liking(table.names[named[0]]) and named[0] not in worked_out:
        return named[0]
    found = [
        column for column in free[: crossing.MOST_COLUMNS] if _holds_scores(table, column, roles, options)
    ]
    liking = [column for column in found if headings.is_liking(table.names[column])]
    if set(liking) - set(worked_out):
        found = [column for column in found if column in named]
    if len(found) > 1:
        found = [column for column in found if not headings.mentions(table.names[column], REMARK[:2])]
    if len(found) > 1:  # an order counts 1, 2, 3 within each assessor
        orders = [
            each for each in _crossing_people(table, roles, found) if crossing.counts_servings(table, each)
        ]
        found = [column for column in found if column not in orders] or found
    worded = [column for column in free if len(crossing.sizes(table.cells[column])) <= MOST_LABELS]
    found = found or [
        column for column in worded if varies(table.cells[column]) and not _is_aside(table, column, roles)
    ]
    if len(found) == 1:
        return found[0]
    if not found:
        ranks = [
            table.names[column]
            for column in roles.position
            if not headings.is_serving_order(table.names[column])
        ]
        choices = [Choice(f"{quoted(name)} ranks the products", {"rating_column": name}) for name in ranks]
        raise Question(
            f"In {table.source}, no column holds ratings. Its columns are "
            f"{headings_listed(table.names, 40)}.",
            choices or [Choice("one of them does", fill_in="rating_column", among=table.names)],
        )
    marks = table.names[roles.product[0]]
    wide = {"layout": ASSESSORS_IN_ROWS, "session_column": marks}
    more = []
    if not named_product and len(crossing.sizes(table.cells[roles.product[0]])) <= 5:
        more.append(Choice(f"each is a product, and {quoted(marks)} marks sittings", wide))
        for value in table.texts.take(distinct(table.cells[roles.product[0]])[1]).to_pylist():
            more.append(
                Choice(f"each is a product, and you want {quoted(value)}", {"where": [f"{marks}={value}"]})
            )
    raise which_column(
        table, sorted((table.names[column] for column in found), key=headings.liking_rank), "rating", *more
    )


def _holds_scores(table: Table, column: int, roles: Roles, options: ReadOptions) -> bool:
    scores = read_scores(table.texts, table.cells[column], options)
    numbers = np.isfinite(scores.values).sum()
    codes = np.sum(np.abs(scores.values) > 100) > numbers / 2 and not headings.is_rating(table.names[column])
    return (
        bool(numbers > (scores.kinds != NOTHING).sum() / 2)
        and not codes
        and not _is_aside(table, column, roles)
    )


def _is_aside(table: Table, column: int, roles: Roles) -> bool:
    """A fact about the person, the product or the sitting. `Note` is French and German for a rating."""
    name = table.names[column]
    if headings.is_rating(name):
        return False
    fixed = _is_fixed(table, column, roles)
    fixed |= (
        len(table.rows) > 10
        and not crossing.repeats(table, [column])
        and crossing.counts_servings(table, column)
    )
    return fixed or (headings.is_extra(name) and not headings.mentions(name, ("note",)))


def _is_fixed(table: Table, column: int, roles: Roles) -> bool:
    """The same on all the rows of an assessor, or of a product."""
    keys = [each for each in (roles.assessor, roles.product) if len(each) == 1 and len(table.names) > 3]
    return any(crossing.decides(table, key[0], column) and crossing.repeats(table, key) for key in keys)
