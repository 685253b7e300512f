import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest


@dataclass
class Running:
    process: subprocess.Popen
    address: str
    temporary: Path
    kept: Path

    @property
    def port(self):
        return urlsplit(self.address).port

    @property
    def root(self):
        return urlsplit(self.address).path


@contextmanager
def _started(temporary, *options, **variables):
    environment = os.environ | {"TMPDIR": str(temporary), "LOKY_MAX_CPU_COUNT": "1"} | variables
    kept = temporary.with_name(f"{temporary.name} kept")
    command = [sys.executable, "-m", "panelsim", "app", "--out", kept, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield Running(process, process.stdout.readline().split()[-1], temporary, kept)
        finally:
            process.terminate()


@pytest.fixture
def start():
    return _started


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with _started(tmp_path_factory.mktemp("temporary"), "--no-browser") as running:
        yield running
