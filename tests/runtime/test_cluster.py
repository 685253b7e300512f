"""Each test starts its own cluster on 127.0.0.1, with workers as threads of this process."""

import os
import subprocess
import sys
import time

import psutil
import pytest
from distributed import LocalCluster, get_worker

from panelsim.runtime import cluster
from panelsim.runtime.errors import InputError
from panelsim.runtime.runner import Runner, Task
from panelsim.runtime.workers import in_processes

TASKS = 60


def tasks():
    def where():
        time.sleep(0.02)
        return {"worker": get_worker().address}

    return [Task({"number": number}, where) for number in range(TASKS)]


@pytest.fixture
def dask(monkeypatch):
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 1)
    monkeypatch.setattr(cluster, "LOOK_SECONDS", 0.1)
    settings = {
        "host": "127.0.0.1",
        "protocol": "tcp://",
        "dashboard_address": "127.0.0.1:0",
        "silence_logs": 50,
    }
    with LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **settings) as started:
        yield started


def run(dask, folder, meanwhile):
    outcomes = []
    with Runner(folder, scheduler=dask.scheduler_address) as runner:
        for outcome in runner.run(tasks(), TASKS):
            outcomes.append(outcome)
            if len(outcomes) == 3:
                meanwhile()
    return outcomes


def resize(dask, workers):
    time.sleep(0.3)  # so that a worker who leaves takes finished results with it
    dask.scale(workers)
    while len(dask.scheduler.workers) != workers:
        time.sleep(0.01)


def test_one_thread_is_used_and_so_is_a_late_worker(dask, tmp_path):
    assert len({each.value["worker"] for each in run(dask, tmp_path, lambda: resize(dask, 2))}) == 2


def test_losing_the_last_worker_is_said_and_the_saved_work_is_kept(dask, tmp_path, capsys, monkeypatch):
    def leave():
        monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
        resize(dask, 0)

    with pytest.raises(InputError, match="no workers"):
        run(dask, tmp_path, leave)
    assert "Waiting" in capsys.readouterr().err
    resize(dask, 1)
    assert 3 <= sum(each.reused for each in run(dask, tmp_path, lambda: None)) < TASKS


def test_losing_the_scheduler_is_said(dask, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 2)
    with pytest.raises(InputError, match="was lost"):
        run(dask, tmp_path, dask.close)
    assert len(list(tmp_path.rglob("*.json"))) >= 3


def test_another_python_is_named(dask, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster.platform, "python_version_tuple", lambda: ("3", "99", "0"))
    with pytest.raises(InputError, match=r"but this is Python 3\.99"):
        run(dask, tmp_path, None)


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core starts no workers")
def test_a_killed_worker_gives_a_message():
    with pytest.raises(InputError, match="worker process was stopped"):
        list(in_processes(os._exit, [(1,), (1,)], 2))


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core starts no workers")
def test_workers_exit_when_their_parent_is_killed():
    code = "import time\nfrom panelsim.runtime.workers import in_processes\n"
    code += "for _ in in_processes(time.sleep, [(0,), (0,), (60,)], 2): print(flush=True)"
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as parent:
        parent.stdout.readline()
        children = psutil.Process(parent.pid).children()
        parent.kill()

    def is_running(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 20
    while any(map(is_running, children)) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert len(children) >= 2 and not any(map(is_running, children))


INTERRUPTED = """
import contextlib, os, signal, sys, threading
from panelsim.runtime.workers import in_processes
def interrupt():
    os.killpg(0, signal.SIGINT)
def once_workers_start():
    import psutil, time
    while not (any("popen_loky" in str(each.cmdline()) for each in psutil.Process().children())
               and signal.getsignal(signal.SIGINT) != signal.SIG_IGN):
        time.sleep(0.01)
    time.sleep(0.05)
    interrupt()
signal.signal(signal.SIGINT, signal.default_int_handler)
if sys.argv[1] == "loading":
    threading.Thread(target=once_workers_start).start()
with contextlib.suppress(KeyboardInterrupt):
    with contextlib.closing(in_processes(abs, [(0,)] * 10**6, 2)) as results:
        for done, _ in enumerate(results):
            if done == 4 and sys.argv[1] == "working":
                interrupt()
"""


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core starts no workers")
@pytest.mark.parametrize("workers", ["loading", "working"])
def test_ctrl_c_gives_no_traceback(workers):
    arguments = [sys.executable, "-c", INTERRUPTED, workers]
    ended = subprocess.run(arguments, start_new_session=True, capture_output=True, text=True, timeout=60)
    assert "Traceback" not in ended.stderr and ended.returncode == 0
