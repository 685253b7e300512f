import subprocess
import sys

import numpy as np
from numba.core import caching

from panelsim.runtime.compiled import kernel


def test_a_kernel_runs_where_no_folder_can_keep_its_code(monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(lambda number: number + 1)(1) == 2


def test_a_kernel_rounds_as_plain_python_does_wherever_its_arrays_lie():
    def scale(values, divisor, out):
        total = 0.0
        for i in range(len(values)):
            out[i] = values[i] / divisor + values[i] * values[i]
            total += out[i]
        return total

    compiled, rng = kernel(scale), np.random.default_rng(0)
    for size, gap in [(4, 0), (4, 500), (12, 0), (100, 0), (100, 500)]:
        memory, expected = rng.normal(size=2 * size + gap), np.empty(size)
        values, out = memory[:size], memory[size + gap :]
        assert compiled(values, 3.0, out) == scale(values, 3.0, expected)
        assert out.tolist() == expected.tolist()


def test_the_cache_is_never_stale_or_fatal(tmp_path):
    """The loop's own file never changes, and what it imports does."""
    (tmp_path / "loop.py").write_text(
        "from panelsim.runtime.compiled import kernel\nfrom step import STEP\n\n"
        "@kernel\ndef add(number):\n    return number + STEP\n\nprint(add(1))"
    )

    def result(step):
        (tmp_path / "step.py").write_text(f"STEP = {step}")
        return subprocess.check_output([sys.executable, "-B", tmp_path / "loop.py"], text=True).strip()

    assert [result(1), result(20)] == ["2", "21"]
    cached = list(tmp_path.rglob("*.nb[ic]"))
    assert cached
    for file in cached:
        file.write_bytes(b"")
    assert result(20) == "21"
