import shutil

import pytest


@pytest.fixture
def ready(model, tmp_path, monkeypatch):
    """The phantom model, installed as the ready-made one: with no list of patients beside it."""
    folder = shutil.copytree(model, tmp_path / "package/ready")
    monkeypatch.setattr("sonotrace.inference.card.READY", folder)
    return folder
