"""Headings of a product and a question, as in `Rye - Liking` or `How much do you like it? [Rye]`."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np

from panelsim.files.questions import Choice, Question, headings_listed
from panelsim.files.words import quoted
from panelsim.reading import headings
from panelsim.reading.header import JOINT
from panelsim.reading.marks import TEXT
from panelsim.reading.names import alike
from panelsim.reading.vocabulary import PRODUCT, REMARK, naming, words
from panelsim.reading.wide.block import Block, Mask
from panelsim.reading.wide.screening import numeric, worded_groups

_PLAIN_JOINT = re.compile(r"\s+[-–—|/]\s+|\s*[:|\[]\s*|(?<=\?)\s+(?=\w)")
_ANY_JOINT = re.compile(r"[\s_.(]+|(?<=\w)-(?=\w)|(?<=[a-z])(?=[A-Z]|\d{3})|(?<=\d{3})(?=[A-Za-z])")
_NUMBERED_QUESTION = re.compile(r"Q\d+\w?\b", re.IGNORECASE)
_YEAR = re.compile(r"(19|20)\d\d")

Questions = dict[str, dict[int, str]]  # each question's lines, with their products


@dataclass(frozen=True)
class Asked:
    question: str
    products: dict[int, str]  # by the block's line
    others: Questions

    def product_in(self, heading: str) -> str:
        """For a column that is headed a little differently from the rest, such as `Oat liking`."""
        for product, question in _either_way(heading):
            if any(alike([question, self.question])):
                return product
        return heading

    def is_another_question(self, heading: str) -> bool:
        return any(part in self.others and part != self.question for part, _ in _either_way(heading))


def _either_way(heading: str) -> list[tuple[str, str]]:
    splits = [pair for joint in (_PLAIN_JOINT, _ANY_JOINT) for pair in _splits(heading, joint)]
    return [*splits, *(pair[::-1] for pair in splits)]


def asks_for_order(question: str) -> bool:
    """Qualtrics repeats the question in full before `Display Order`."""
    return headings.is_serving_order(question.rpartition(JOINT)[2])


def refuse_spread_answers(block: Block) -> None:
    """SurveyMonkey can give each answer of each question a column of its own."""
    lows, highs = (each.reduce(block.scores.values, axis=1) for each in (np.fmin, np.fmax))
    one_answer = (lows == highs) & (block.filled < 0.8 * len(block.judged))
    varied = (lows < highs) & (highs <= 15)
    if block.table.aliases and one_answer.sum() > 5 and len(set(lows[one_answer])) > 2 and varied.sum() < 2:
        raise Question(
            f"{block.table.source} has a column for each point of the scale. Export it again with one column "
            "for each question, which SurveyMonkey calls Condensed."
        )


def find_question(block: Block) -> Asked | None:
    """The question to analyse, if the headings name questions."""
    wanted, names = block.options.rating_column, block.names
    if wanted:
        return _named_question(block, wanted)
    values = block.scores.values
    varied = np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)
    rateable = np.any([numeric(block) & varied, *worded_groups(block)], axis=0)
    readings = _grid(names, rateable, block.count(TEXT) > block.filled / 2) or [_families(names)]
    offered = {
        question: lines
        for questions in readings
        for question, lines in questions.items()
        if rateable[list(lines)].sum() > 1 and not block.vouched_for[list(lines)].all()
        if not headings.mentions(question, REMARK[:2] + REMARK[3:]) and not asks_for_order(question)
    }
    liking = [question for question in offered if headings.is_liking(question)]
    if len(liking) == 1 or (len(offered) == 1 and len(readings) == 1):
        question = (liking or list(offered))[0]
        return Asked(question, offered[question], next(each for each in readings if question in each))
    if not offered:
        return None
    ranked = sorted(offered, key=headings.liking_rank)
    every = list(dict.fromkeys(names[line] for lines in offered.values() for line in lines))
    choices = [
        Choice(f"{quoted(question)} is the liking", {"rating_column": question}) for question in ranked
    ]
    choices += [Choice("each of those columns is a product", {"is_product": every})] * (len(readings) > 1)
    raise Question(
        f"{block.table.source} seems to have a column for each product and question. Choose the question "
        f"with --rating-column, among {headings_listed(ranked, 40)}.",
        choices,
        shown=len(choices) if len(every) <= 8 else 4,
    )


def _named_question(block: Block, wanted: str) -> Asked:
    for joint in (_PLAIN_JOINT, _ANY_JOINT):
        for side in (0, 1):
            questions: Questions = defaultdict(dict)
            for line, name in enumerate(block.names):
                for parts in _splits(name, joint):
                    questions[parts[side]][line] = parts[1 - side]
            lines = {
                line: product
                for each in questions
                if words(each) == words(wanted)
                for line, product in questions[each].items()
            }
            # A longer question may begin with this one, and then ends in the same products.
            products = set(lines.values())
            lines = {
                line: product
                for line, product in lines.items()
                if not any(parts[1 - side] in products for parts in _splits(product, _PLAIN_JOINT))
            }
            if len(lines) > 1:
                return Asked(wanted, lines, questions)
    block.table.column(wanted)  # which refuses it, and lists the headings
    raise Question(f"{quoted(wanted)} heads only one column of {block.table.source}.")


def _splits(name: str, joint: re.Pattern[str]) -> list[tuple[str, str]]:
    parts = [
        (name[: each.start()], name[each.end() :].removesuffix(_closing(each[0])))
        for each in joint.finditer(name[:500])
    ]
    return [(left.strip(), right.strip()) for left, right in parts if left and right]


def _closing(joint: str) -> str:
    return "]" if "[" in joint else ")" if "(" in joint else ""


def _grid(names: list[str], rateable: Mask, text: Mask) -> list[Questions]:
    """Where every first part goes with every second: the questions, or both sides if either could be."""
    for joint in (_PLAIN_JOINT, _ANY_JOINT):
        splits = {line: _splits(name, joint) for line, name in enumerate(names)}
        after, before = defaultdict(set), defaultdict(set)
        for left, right in (pair for pairs in splits.values() for pair in pairs):
            after[left].add(right)
            before[right].add(left)
        crossed = {}
        for line, pairs in splits.items():
            ties = {
                pair: sum(len(after[pair[0]] & after[each]) > 1 for each in before[pair[1]]) for pair in pairs
            }
            if max(ties.values(), default=0) > 1:
                crossed[line] = max(ties, key=lambda pair: (ties[pair], len(after[pair[0]])))
        if len(crossed) < 4 or any(naming(left, PRODUCT) for left, _ in crossed.values()):
            continue
        sides: list[Questions] = [defaultdict(dict), defaultdict(dict)]
        for line, (left, right) in crossed.items():
            sides[0][right][line], sides[1][left][line] = left, right
        signs = [
            sum(_is_like_a_question(each) + text[list(side[each])].all() for each in side) / len(side)
            for side in sides
        ]
        if signs[0] != signs[1]:
            return [sides[int(signs[1] > signs[0])]]
        worded = [
            side for side in sides if all(len(each) > 2 and not headings.is_level(each) for each in side)
        ]
        levels = [each for each in sides[0] if re.search(r"\D\D", each) and headings.is_level(each)]
        variants = 2 * len(levels) >= len(sides[0]) or any(all(map(_YEAR.fullmatch, side)) for side in sides)
        if signs[0] or (worded and not variants and rateable[list(crossed)].any()):
            return [*(worded or sides), {}]
    return []


def _families(names: list[str]) -> Questions:
    """Headings that share a question, as a survey's matrix has them."""
    questions: Questions = defaultdict(dict)
    splits = [[*(pairs := _splits(name, _PLAIN_JOINT)), *(pair[::-1] for pair in pairs)] for name in names]
    shared = Counter(part for pairs in splits for part, _ in pairs)
    for line, pairs in enumerate(splits):
        if found := [pair for pair in pairs if shared[pair[0]] > 1 and _is_like_a_question(pair[0])]:
            question, product = max(found, key=lambda pair: (shared[pair[0]], len(pair[0])))
            questions[question][line] = product
    lone = [each for each in questions if len(questions) == 1 and not headings.is_rating(each)]
    return {} if any(map(headings.is_attribute, lone)) else questions  # such as Flavour: mint


def _is_like_a_question(text: str) -> bool:
    asked_about = (*headings.RATING, *headings.PREFERENCE, *headings.ATTRIBUTE, *headings.TASTE, *REMARK)
    return bool(
        headings.is_question(text) or headings.mentions(text, asked_about) or _NUMBERED_QUESTION.match(text)
    )


def without_frame(names: list[str]) -> list[str]:
    """`Rye` from `How much do you like Rye?`, where every heading is that question."""
    if not all(map(headings.is_question, names)):
        return names
    parts = [re.findall(r"\w+|\W", name) for name in names]
    start, end = (_shared_length([each[::way] for each in parts]) for way in (1, -1))
    cores = ["".join(each[start : len(each) - end]).strip() for each in parts]
    return cores if all(cores) else names


def _shared_length(lists: list[list[str]]) -> int:
    return next((place for place, parts in enumerate(zip(*lists, strict=False)) if len(set(parts)) > 1), 0)
