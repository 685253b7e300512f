from numba.core import caching

from panelsim.runtime.compiled import kernel


def test_a_kernel_runs_where_no_folder_can_keep_its_code(monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(caching._CacheLocator, "ensure_cache_path", refuse)
    assert kernel(lambda number: number + 1)(1) == 2
