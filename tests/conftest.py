import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import sonotrace
from sonotrace.cli import main
from sonotrace.cohort.phantoms import write_phantoms
from sonotrace.progress import log

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The longest test needs no `model`, so it runs while another worker trains that."""
    items.sort(key=lambda item: item.path.name != "test_wheel.py")


@pytest.fixture(scope="session")
def real_data():
    """The folder with bus-bra/, breast/, busi/ and dicom/. Without it, tests skip, except in CI."""
    folder = os.environ.get("SONOTRACE_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder).resolve()
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop("SONOTRACE_DATA does not name the folder of real data; see docs/development.md")


@pytest.fixture(scope="session")
def phantoms(tmp_path_factory):
    """A folder with the cohorts train/ (100 patients) and test/ (30 others). Do not change it."""
    folder = tmp_path_factory.mktemp("phantoms")
    write_phantoms(folder / "train", range(1, 101))
    write_phantoms(folder / "test", range(101, 131))
    return folder


@pytest.fixture(scope="session")
def model(phantoms, tmp_path_factory, worker_id):
    """A model folder, trained on `phantoms / "train"`. Do not change it."""
    if ready := os.environ.get("SONOTRACE_TEST_MODEL"):
        return Path(ready)
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    out = shared / "trained/model"
    with FileLock(shared / "trained.lock"):
        if not out.exists():
            sonotrace.train(phantoms / "train", out, recipe="demo", epochs=25)
    return out


@pytest.fixture
def run(capsys):
    """Run the command line in this process, and return its exit status and standard error."""

    def command(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, capsys.readouterr().err

    yield command
    log.handlers.clear()
