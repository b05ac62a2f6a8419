import pytest
from tables import phantom_rows, read_rows, write_table

from sonotrace.cli import app


@pytest.mark.parametrize("command", [c.callback.__name__ for c in app.registered_commands])
def test_every_command_has_help(run, command):
    assert run(command, "--help") == (0, "")


def test_reading_options_reach_the_reader(phantoms, tmp_path, run):
    histology = {"benign": "Fibroadenoma", "malignant": "B5b"}
    rows = phantom_rows(phantoms / "test")
    table = [{"image": row["image"], "Verdict": histology[row["label"]]} for row in rows]
    labels = [{"value": value, "label": label} for label, value in histology.items()]
    command = "check", write_table(tmp_path / "t.csv", table), "--out", tmp_path / "out"

    status, said = run(*command, "--column", "label=Verdict")
    assert (status, "--label-map" in said, "Traceback" in said) == (2, True, False)

    label_map = write_table(tmp_path / "map.csv", labels)
    assert run(*command, "--column", "label=Verdict", "--label-map", label_map)[0] == 0
    understood = read_rows(tmp_path / "out/cohort.csv")
    assert [row["label"] for row in understood] == [row["label"] for row in rows]
