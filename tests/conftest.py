import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from sonotrace.cli import main
from sonotrace.cohort.phantoms import write_phantoms
from sonotrace.progress import log

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """The study needs no `model`, so it runs while another worker trains that. Then long tests."""
    first = ["test_job.py", "test_wheel.py"]
    items.sort(key=lambda item: [item.path.name != name for name in first])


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
def shared(tmp_path_factory, worker_id):
    """A folder that all workers see."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


@pytest.fixture(scope="session", autouse=True)
def prelude(shared):
    """Take the shortcuts here, and return code that takes them in a new interpreter."""
    import shortcuts  # Here, so that only the workers import PyTorch.

    shortcuts.take(shared)
    return shortcuts.prelude(shared)


@pytest.fixture(scope="session")
def demo(shared, prelude):
    """What `sonotrace demo` writes with no network, made once for all workers. Do not change it."""
    with FileLock(shared / "demo.lock"):
        if not (shared / "demo").exists():
            offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(shared / "empty")}
            code = prelude + "import runpy; runpy.run_module('sonotrace', run_name='__main__')"
            subprocess.run(
                [sys.executable, "-c", code, "demo"], cwd=shared, env=offline, check=True
            )
    return shared / "demo"


@pytest.fixture(scope="session")
def model(request, tmp_path_factory):
    """The demo's model, which learned the images in `phantoms / "train"`. Do not change it."""
    if ready := os.environ.get("SONOTRACE_TEST_MODEL"):
        return Path(ready)
    demo, folder = request.getfixturevalue("demo"), tmp_path_factory.mktemp("trained")
    shutil.copy(demo / "model.patients.json", folder)
    return shutil.copytree(demo / "model", folder / "model")


@pytest.fixture
def run(capsys):
    """Run the command line in this process, and return its exit status and standard error."""

    def command(*arguments):
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return stopped.value.code, capsys.readouterr().err

    yield command
    log.handlers.clear()
