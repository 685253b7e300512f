import zlib

import numpy as np
import pytest

import panelsim
from panelsim.panel.streams import stream


def test_tables_follow_edits_to_the_responses_and_never_the_reverse():
    study = panelsim.simulate("bread")
    written = study.tables()["responses"]
    assert written.equals(study.responses.drop(columns="scale"))
    written.loc[0, "rating"] = 2.5
    assert study.responses.loc[0, "rating"] != 2.5
    study.responses = study.responses.iloc[100:]
    assert study.tables()["responses"].equals(study.responses.drop(columns="scale"))


@pytest.mark.parametrize("seed", [0, 7, 2**40 + 1, 2**130])
def test_a_stream_is_the_one_that_numpy_spawns_from_the_seed(seed):
    spawned = np.random.SeedSequence(seed, spawn_key=(zlib.crc32(b"taste"), 2, 3))
    assert stream(seed, "taste", (2, 3)).random() == np.random.Generator(np.random.SFC64(spawned)).random()
