"""plan.csv is the same however the work is shared out or interrupted."""

import errno
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import pytest
from distributed import LocalCluster

from panelsim.cli.app import main
from panelsim.planning import saved
from panelsim.report import saving
from panelsim.runtime import store

SCENARIO = """
products.count = 6
panel = { assessors = 60, segments = 2 }

[plan]
replicates = 80
vary.design.per_assessor = [4, 6]
goal.means_rmse = 1
measures = ["best_product"]
"""
TASKS = 160


def files(folder):
    return sorted(folder.glob("replicates/*/*/*.json"))


def wait_for_some(folder, count=4):
    deadline = time.monotonic() + 120
    while len(files(folder)) < count and time.monotonic() < deadline:
        time.sleep(0.01)


@pytest.fixture(autouse=True)
def no_page(monkeypatch):
    """Only the first run, which is made before this takes effect, needs to draw the report."""
    monkeypatch.setattr(saving, "render_page", lambda *_: "")


@pytest.fixture(scope="module")
def scenario(tmp_path_factory):
    path = tmp_path_factory.mktemp("plan") / "small.toml"
    path.write_text(SCENARIO)
    with pytest.raises(SystemExit):
        main(["plan", str(path), "--jobs", "1", "--out", str(path.parent / "alone")])
    return path


@pytest.fixture
def gives_the_same(scenario, command, tmp_path):
    def plan(*options):
        assert command("plan", scenario, *options, "--out", tmp_path).status == 0
        return (tmp_path / "plan.csv").read_bytes() == (scenario.parent / "alone/plan.csv").read_bytes()

    return plan


def heed_ctrl_c():
    """A background job ignores it, and so would its children."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_two_workers_stopped_and_resumed(scenario, gives_the_same, tmp_path):
    """The runs that are stopped have too many replicates to finish first, however busy the machine is."""
    arguments = [sys.executable, "-m", "panelsim", "plan", scenario, "--jobs", "2", "--out", tmp_path]
    kept = {}
    for stop in (signal.SIGKILL, signal.SIGINT):
        with subprocess.Popen(
            [*arguments, "--replicates", "2000"],
            preexec_fn=heed_ctrl_c,
            start_new_session=True,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            wait_for_some(tmp_path, len(kept) + 4)
            while process.poll() is None:  # a Ctrl-C is ignored in the moment that workers start
                os.killpg(process.pid, stop)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(5)
            assert "Traceback" not in process.communicate()[1]
        assert len(files(tmp_path)) > len(kept) and not (tmp_path / "plan.csv").exists()
        kept = {file: file.stat().st_mtime_ns for file in files(tmp_path)} | kept
    assert gives_the_same("--jobs", 2) and all(file.stat().st_mtime_ns == when for file, when in kept.items())


def test_a_dask_cluster_that_loses_a_worker(gives_the_same, tmp_path):
    settings = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**settings, silence_logs=50) as cluster:
        done_when_killed = []

        def kill_a_worker():
            wait_for_some(tmp_path)
            os.kill(cluster.workers[0].pid, signal.SIGKILL)
            done_when_killed.append(len(files(tmp_path)))

        threading.Thread(target=kill_a_worker).start()
        assert gives_the_same("--scheduler", cluster.scheduler_address)
    assert done_when_killed[0] < TASKS


def test_a_full_disk_then_more_replicates(scenario, command, gives_the_same, tmp_path, monkeypatch):
    assert command("plan", scenario, "--replicates", 5, "--jobs", 1, "--out", tmp_path).status == 0
    earlier, table = files(tmp_path), (tmp_path / "plan.csv").read_bytes()

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(store, "write_atomic", full)
        assert "No space left" in command("plan", scenario, "--jobs", 1, "--out", tmp_path).err
    assert (tmp_path / "plan.csv").read_bytes() == table
    assert (
        gives_the_same("--jobs", 1) and len(files(tmp_path)) == TASKS and set(earlier) < set(files(tmp_path))
    )


def test_another_scenario_reuses_nothing_and_loses_nothing(scenario, command, tmp_path):
    (tmp_path / "other.toml").write_text(SCENARIO.replace("segments = 2", "segments = 2, separation = 1"))
    for each in (scenario, tmp_path / "other.toml"):
        assert command("plan", each, "--replicates", 2, "--jobs", 1, "--out", tmp_path / "out").status == 0
    assert len(list(saved.read_saved(tmp_path / "out/replicates"))) == 8
