import csv
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonotrace.errors import SonotraceError
from sonotrace.storage import (
    claim_file,
    claim_folder,
    staged_file,
    staged_folder,
    unguarded,
    write_csv,
)


def staged(out, overwrite=True):
    return staged_folder(out, ["a", "b", "figures/old"], overwrite=overwrite)


def contents(folder):
    return {str(p.relative_to(folder)): p.read_text() for p in folder.rglob("*") if p.is_file()}


def test_what_is_there_is_not_claimed_without_being_told(tmp_path):
    (tmp_path / "model.json").write_text("old")
    with pytest.raises(SonotraceError, match="--overwrite"):
        claim_file(tmp_path / "model.json", overwrite=False)
    with pytest.raises(SonotraceError, match=r"already holds model\.json"):
        claim_folder(tmp_path, ["model.json"], overwrite=False)
    with pytest.raises(SonotraceError, match="is a folder"):
        claim_file(tmp_path, overwrite=True)
    with pytest.raises(SonotraceError, match="is a file"):
        claim_folder(tmp_path / "model.json", [], overwrite=True)
    with pytest.raises(SonotraceError, match="Nothing can be written"):
        claim_file(tmp_path / "model.json" / "out.csv", overwrite=True)


@pytest.mark.parametrize("folder", [False, True])
def test_a_failed_write_leaves_the_old_output_and_nothing_else(tmp_path, folder):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/a").write_text("good")

    def write():
        with staged(tmp_path / "out") if folder else staged_file(tmp_path / "out/a") as new:
            (new / "a" if folder else new).write_text("half")
            raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        write()
    assert contents(tmp_path) == {"out/a": "good"}


@pytest.mark.parametrize("others", [{}, {"notes.txt": "mine", "figures/mine": "mine"}])
def test_replacing_a_folder_keeps_what_else_is_in_it(tmp_path, others):
    (tmp_path / "out/figures").mkdir(parents=True)
    for name, text in {"a": "old", "figures/old": "stale", **others}.items():
        (tmp_path / "out" / name).write_text(text)
    with staged(tmp_path / "out") as new:
        (new / "a").write_text("new")
    assert contents(tmp_path / "out") == {"a": "new", **others}
    assert [path.name for path in tmp_path.iterdir()] == ["out"]


def test_a_move_that_fails_half_way_is_undone(tmp_path, monkeypatch):
    def write(text):
        with staged(tmp_path / "out") as new:
            (new / "a").write_text(text)
            (new / "b").write_text(text)

    def failing(source, target, rename=Path.rename):
        if source.name == "b" and source.read_text() == "new" and target.parent.name == "out":
            raise OSError("Input/output error")
        return rename(source, target)

    write("old")
    monkeypatch.setattr(Path, "rename", failing)
    with pytest.raises(OSError, match="Input/output"):
        write("new")
    assert contents(tmp_path) == {"out/a": "old", "out/b": "old"}


def test_what_appears_during_the_work_is_not_replaced(tmp_path):
    def write():
        with staged(tmp_path, overwrite=False) as new:
            (new / "a").write_text("late")
            (tmp_path / "a").write_text("first")

    with pytest.raises(SonotraceError, match="already holds a"):
        write()
    assert contents(tmp_path) == {"a": "first"}


def test_what_was_private_stays_private(tmp_path):
    (tmp_path / "out").mkdir(mode=0o700)
    (tmp_path / "out/a").touch(mode=0o600)
    with staged(tmp_path / "out") as new:
        (new / "a").write_text("new")
    assert [(tmp_path / name).stat().st_mode & 0o777 for name in ("out", "out/a")] == [0o700, 0o600]


def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(SonotraceError, match="not an ordinary file"):
        claim_file(tmp_path / "pipe", overwrite=True)


@given(st.text("=+-@' \ta1,\"\n", max_size=6))
def test_text_never_starts_a_formula_and_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "guarded.csv"
    write_csv(path, ["text", "number"], [{"text": text, "number": -1.5}])
    with path.open(newline="") as file:
        row = next(csv.DictReader(file))
    assert not row["text"].lstrip().startswith(tuple("=+-@"))
    assert (unguarded(row["text"]), row["number"]) == (text, "-1.5")
