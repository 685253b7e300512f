import numpy as np
import pytest

from panelsim.app.parts.sheet_view import question
from panelsim.app.parts.wording import by_label, for_the_page
from panelsim.app.work.commands import command_line, run_command
from panelsim.app.work.sheet import read_sheet
from panelsim.runtime.errors import InputError


def shown(tmp_path, content):
    (file := tmp_path / "given.csv").write_bytes(content)
    return read_sheet(str(file), {})


def test_a_question_with_buttons_does_not_ask_for_an_option(tmp_path):
    marks = np.random.default_rng(1).integers(1, 10, (60, 2))
    rows = [f"{n // 3},{'ABC'[n % 3]},{a},{b}" for n, (a, b) in enumerate(marks)]
    sheet = shown(tmp_path, "\n".join(["assessor,product,liking 1,liking 2", *rows]).encode())
    assert sheet.choices and "could each be the rating.</p>" in str(question("slot", sheet))


@pytest.mark.parametrize("content", [b"\x81\x8d\x00\x90" * 9, b"assessor,\xafytni,Rye\n1,4,5\n2,7,3\n3,6,8"])
def test_advice_on_the_encoding_says_where_to_give_it(tmp_path, content):
    sheet = shown(tmp_path, content)
    assert "under “Read it differently” (--encoding)" in for_the_page(sheet.problem or sheet.read_as)


@pytest.mark.parametrize("size", [2.5, 0])
def test_a_refused_option_is_called_by_its_field_s_label(size):
    with pytest.raises(InputError) as refusal:
        run_command(command_line("design", None, {"products": 4, "assessors": 8, "per_assessor": size}))
    said = by_label(str(refusal.value), {"assessors": "Assessors", "per_assessor": "Samples each"})
    assert said.startswith("“Samples each” must be a whole number")
