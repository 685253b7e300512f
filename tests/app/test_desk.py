from types import SimpleNamespace

import pytest
from shiny import reactive

from panelsim.app.desk import Desk, Slot
from panelsim.app.jobs import Request
from panelsim.app.work.sheet import Sheet


@pytest.mark.parametrize(
    ("is_reading", "outcome", "ratings", "left"),
    [
        (False, None, "cider.csv", "key.csv"),  # the same study, mended
        (False, None, "bread.csv", None),
        (True, Sheet(read_as="Read"), "bread.csv", None),
        (True, Sheet(problem="No such code"), "bread.csv", "key.csv"),  # the new study's key came first
    ],
)
def test_files_used_with_one_study_do_not_pass_to_the_next(tmp_path, is_reading, outcome, ratings, left):
    desk = Desk(tmp_path, tmp_path, workers=None)
    desk.slots = {name: Slot(False) for name in ("ratings", "key", "recipes")}
    desk.slots["ratings"].companions = [desk.slots["key"], desk.slots["recipes"]]
    with reactive.isolate():
        desk.give("ratings", "cider.csv", tmp_path / "1")
        desk.give("key", "key.csv", tmp_path / "2")
        request = Request(print, (), desk.files_in("ratings", "key"), is_quick=is_reading)
        desk.jobs.by_id["1"] = SimpleNamespace(request=request, outcome=outcome)
        desk.give("recipes", "not yet used.csv", tmp_path / "3")
        desk.give("ratings", ratings, tmp_path / "4")
        assert [slot.name for slot in desk.slots.values()] == [ratings, left, "not yet used.csv"]
        assert ("key.csv went with other ratings" in desk.slots["key"].refusal()) == (left is None)
