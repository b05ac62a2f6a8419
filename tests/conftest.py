import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder with bus-bra/, breast/, busi/ and dicom/. Without it, tests skip, except in CI."""
    folder = os.environ.get("SONOTRACE_DATA")
    if folder and Path(folder).is_dir():
        return Path(folder).resolve()
    stop = pytest.fail if os.environ.get("CI") else pytest.skip
    return stop("SONOTRACE_DATA does not name the folder of real data; see docs/development.md")
