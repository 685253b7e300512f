import subprocess
import sys

from numba.core import caching

from panelsim.runtime.compiled import kernel


def test_a_kernel_runs_where_no_folder_can_keep_its_code(monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(lambda number: number + 1)(1) == 2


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
