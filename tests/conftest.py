import json
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from panelsim.cli.app import main

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")

REAL_DATA = Path(__file__).parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip("the real studies are licensed separately and ../shared/data is absent")
    return REAL_DATA


@dataclass
class Finished:
    status: int
    out: str
    err: str


@pytest.fixture
def command(capsys):
    """Run `panelsim` in this process: `command("segment", path, "--out", folder)`."""

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Finished(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def equations():
    return json.loads((Path(__file__).parent / "reference" / "equations.json").read_text())


@pytest.fixture
def refused(command):
    """Run a command that must fail as bad input does, and give its message."""

    def run(*arguments):
        finished = command(*arguments)
        assert finished.status == 2
        assert finished.err.startswith("Error: ") and finished.err.count("\n") == 1
        return finished.err

    return run
