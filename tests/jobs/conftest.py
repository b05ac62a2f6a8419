import shutil

import pytest

from sonotrace.inference.seen import patient_list_path


@pytest.fixture
def ready(model, tmp_path, monkeypatch):
    """The phantom model, installed as the ready-made one."""
    folder = shutil.copytree(model, tmp_path / "package/ready")
    shutil.copyfile(patient_list_path(model), patient_list_path(folder))
    monkeypatch.setattr("sonotrace.inference.card.READY", folder)
    return folder
