from types import SimpleNamespace

import pytest
from shiny import reactive

from panelsim.app.desk import Desk, Slot


@pytest.mark.parametrize(("ratings", "left"), [("cider.csv", "people.csv"), ("bread.csv", None)])
def test_files_analysed_with_one_study_do_not_pass_to_the_next(tmp_path, ratings, left):
    desk = Desk(tmp_path, workers=None)
    desk.slots = {f"analyse_{name}": Slot(False) for name in ("ratings", "people", "products")}
    with reactive.isolate():
        desk.give("analyse_ratings", "cider.csv", tmp_path / "1")
        desk.give("analyse_people", "people.csv", tmp_path / "2")
        request = SimpleNamespace(files=desk.files_in("analyse_ratings", "analyse_people"))
        desk.shelves["analyse"].jobs.set((SimpleNamespace(request=request),))
        desk.give("analyse_products", "not yet used.csv", tmp_path / "3")
        desk.give("analyse_ratings", ratings, tmp_path / "4")
        assert [slot.name for slot in desk.slots.values()] == [ratings, left, "not yet used.csv"]
