"""The reader's advice about options, said for someone who has the page's buttons instead."""

import re

_ON_THE_PAGE = {
    r": choose with --[\w-]+ NAME\.": ".",
    r" Choose the question with --rating-column, among": " Choose among",
    r" with (--[\w-]+)": r" under “Read it differently” (\1)",
    r"\badd (--[\w-]+) with the right one": r"give the right one under “Read it differently” (\1)",
}


def for_the_page(message: str) -> str:
    for advice, instead in _ON_THE_PAGE.items():
        message = re.sub(advice, instead, message)
    return message
