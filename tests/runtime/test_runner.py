import errno
import json
import os
from itertools import count, islice

import numpy as np
import pytest

from panelsim.planning import saved
from panelsim.runtime import runner, store
from panelsim.runtime.digest import engine_version
from panelsim.runtime.errors import InputError
from panelsim.runtime.runner import Runner, Task


def tasks(numbers):
    def inverse(number):  # local, so that it travels to workers by value
        return {"inverse": 1 / number, "missing": np.nan, "array": np.arange(2)}

    return (Task({"number": number}, inverse, (number,)) for number in numbers)


def run(folder, numbers, jobs=1):
    with Runner(folder, jobs=jobs) as running:
        return list(running.run(tasks(numbers), len(numbers)))


def test_results_come_in_order_and_failures_are_recorded(tmp_path, monkeypatch):
    monkeypatch.setattr(runner, "TASKS_IN_MEMORY", 4)
    fresh, again = run(tmp_path, range(6), jobs=2), run(tmp_path, range(9))
    assert [each.value["inverse"] for each in again[1:]] == [1 / number for number in range(1, 9)]
    assert [each.reused for each in again] == [True] * 6 + [False] * 3
    assert [each.value for each in fresh] == [each.value for each in again[:6]]
    assert fresh[1].value == {"inverse": 1, "missing": None, "array": [0, 1]}
    assert fresh[0].error == again[0].error == "ZeroDivisionError: division by zero"


def test_tasks_are_drawn_only_as_needed():
    with Runner(jobs=1) as running:
        assert len(list(islice(running.run(tasks(count()), 10**9), 3))) == 3


def test_a_damaged_record_is_computed_again(tmp_path):
    run(tmp_path, [1, 2])
    next(tmp_path.rglob("*.json")).write_text('{"format": 1, "val')
    assert sorted(each.reused for each in run(tmp_path, [1, 2])) == [False, True]


def test_another_engines_records_stay_readable_but_are_not_reused(tmp_path, monkeypatch):
    run(tmp_path, [2])
    monkeypatch.setattr(store, "engine_version", lambda: "later")
    assert not run(tmp_path, [2])[0].reused
    assert [record["value"]["inverse"] for record in saved.read_saved(tmp_path)] == [0.5, 0.5]


def test_the_first_format_stays_readable(tmp_path):
    record = {"format": 1, "engine": "0123", "key": {"number": 2}, "value": {"ari": 0.5}, "error": None}
    (tmp_path / "0123" / "a").mkdir(parents=True)
    (tmp_path / "0123" / "a" / "bc.json").write_text(json.dumps(record))
    assert list(saved.read_saved(tmp_path)) == [record]


CODE = '''
"""Noise."""
SD = 1  # of a rating

class Noise:
    def draw(self, kind, count):
        """One draw."""
        if count < 0:
            raise InputError("Negative", count)
        with progress(f"Drawing {count} values"):
            return SD * (kind == "very wide") + len("ab,bc")

    def answer(self):
        return [f"{SD:.1f}"]

class Assessor:
    def answer(self, value):
        return round(value)
'''


@pytest.mark.parametrize(
    ("file", "old", "new", "matters"),
    [
        ("panel/noise.py", "Noise.", "Errors.", False),
        ("panel/noise.py", '"""One draw."""', "", False),
        ("panel/noise.py", "# of a rating", "\n\n", False),
        ("panel/noise.py", '"Negative", count', 'f"{count}!"', False),
        ("panel/noise.py", "Drawing {count} values", "Making up {kind} marks", False),
        ("panel/noise.py", ":.1f", ":.2f", False),
        ("panel/plots.py", "SD = 1", "SD = 2", False),
        ("panel/sentences.py", "SD = 1", "SD = 2", False),
        ("app/page.py", "SD = 1", "SD = 2", False),
        ("panel/noise.py", "SD = 1", "SD = 2", True),
        ("panel/noise.py", "count < 0", "count <= 0", True),
        ("panel/noise.py", "very wide", "very narrow", True),
        ("panel/noise.py", "ab,bc", "ab,b", True),
        ("panel/noise.py", "round(value)", "int(value)", True),
        ("panel/noise.py", "InputError", "MemoryError", True),
    ],
)
def test_the_engine_version_follows_only_the_code_that_computes(file, old, new, matters, tmp_path):
    def version_of(code):
        (tmp_path / file).parent.mkdir(exist_ok=True)
        (tmp_path / file).write_text(code)
        return engine_version.__wrapped__(tmp_path)

    assert old in CODE and (version_of(CODE) != version_of(CODE.replace(old, new))) == matters


def test_a_full_disk_stops_the_run_and_keeps_what_was_saved(tmp_path, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    run(tmp_path, [1])
    with monkeypatch.context() as patch:
        patch.setattr(store, "write_atomic", full)
        with pytest.raises(InputError, match="No space left"):
            run(tmp_path, [1, 2])
    assert [each.reused for each in run(tmp_path, [1, 2])] == [True, False]


def test_running_out_of_memory_is_not_saved_as_the_tasks_failure(tmp_path):
    def starve():
        raise MemoryError

    with Runner(tmp_path, jobs=1) as running, pytest.raises(MemoryError):
        list(running.run([Task({}, starve)], 1))
    assert not list(saved.read_saved(tmp_path))


def test_a_worker_with_other_code_is_refused():
    with pytest.raises(InputError, match="another version"):
        runner._attempt(0, next(tasks([1])), "other")


@pytest.mark.parametrize("settings", [{"jobs": 0}, {"jobs": 1.5}, {"jobs": 2, "scheduler": "unused"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError, match="jobs"):
        Runner(**settings)
