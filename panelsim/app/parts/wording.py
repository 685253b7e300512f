"""Messages written for the command line, said for someone who has the page's fields and buttons instead."""

import re
from collections.abc import Mapping

_ON_THE_PAGE = {
    r": choose with --[\w-]+ NAME\.": ".",
    r" Choose the question with --rating-column, among": " Choose among",
    r" with (--[\w-]+)": r" under “Read it differently” (\1)",
    r"\badd (--[\w-]+) with the right one": r"give the right one under “Read it differently” (\1)",
    r"give find_segments\.toml to plan\.": "ask “Which segments are there?”",
}


def for_the_page(message: str) -> str:
    for advice, instead in _ON_THE_PAGE.items():
        message = re.sub(advice, instead, message)
    return message


def by_label(message: str, labels: Mapping[str, str]) -> str:
    """`labels` has each field's label under its option's name, or its dotted key in a scenario."""
    if "design.per_assessor" in labels:  # the other sizes that it lists are not the user's
        message = re.sub(r"^These sizes cannot work: .*?\. ", "", message)
    for key, label in labels.items():
        named = re.escape(key)
        if "." in key:
            message = re.sub(rf"(?<![\w.]){named}(?!\.?\w)", f"“{label}”", message)
            continue
        refused = rf"^Invalid value for '--{key.replace('_', '-')}':.*"
        message = re.sub(refused, f"“{label}” must be a whole number, and not negative.", message)
        message = re.sub(rf"^{named}(?= must )", f"“{label}”", message)
    return message
