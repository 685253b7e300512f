"""The small files in tests/inputs, each with what should become of it."""

import json
import shlex
from pathlib import Path

import pytest

import panelsim
from panelsim.files.questions import Question
from panelsim.reading.arguments import reads_ratings

INPUTS = Path(__file__).parents[1] / "inputs"
EXPECTED = json.loads((INPUTS / "expected.json").read_text())


def figures(ratings):
    counts = (ratings["assessor"].nunique(), ratings["product"].nunique(), len(ratings))
    return (*counts, round(ratings["rating"].mean(), 4))


@pytest.fixture
def typed():
    """Read a file with options as they are typed, without the cost of an analysis."""
    import typer

    def read(path, arguments):
        found, app = [], typer.Typer()
        app.command()(reads_ratings(lambda source: found.append(source.ratings)))
        app([str(path), *arguments], standalone_mode=False)
        return found[0]

    return read


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_is_read_rightly_or_stops_with_advice_that_works(name, typed):
    case = EXPECTED[name]
    right = tuple(case.get("right", {}).values())
    try:
        assert figures(panelsim.read_ratings(INPUTS / name)) == right
        assert "reads" in case["without_options"]
    except panelsim.InputError as stop:
        assert "asks" in case["without_options"] and case["message_names"] in str(stop), stop
        if right and name != "own_word_labels.csv":
            assert right in outcomes(lambda arguments: typed(INPUTS / name, arguments), [])
    if "options" in case:
        assert figures(typed(INPUTS / name, case["options"])) == right


def outcomes(read, arguments, depth=3):
    """What comes of pasting each piece of advice, and of the advice that follows."""
    try:
        return [figures(read(arguments))]
    except Question as question:
        shown = [each for each in question.choices if each.arguments() in str(question) and not each.fill_in]
        later = (
            outcomes(read, arguments + shlex.split(each.arguments()), depth - 1) for each in shown if depth
        )
        return [found for each in later for found in each]
    except panelsim.InputError:
        return []
