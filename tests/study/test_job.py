"""The command, with real training at the smoke size."""

import json
import re
import shutil
from functools import cache
from xml.etree import ElementTree

import pytest
from tables import phantom_rows, read_rows, write_table

from sonotrace import SonotraceError, run_study
from sonotrace.cohort.phantoms import write_phantoms
from sonotrace.jobs.intake import take_in
from sonotrace.study import code, conduct, job
from sonotrace.study.code import PACKAGE
from sonotrace.study.datasets import cast
from sonotrace.study.schedule import Run
from sonotrace.study.sizes import SIZES
from sonotrace.study.variants import Variants
from sonotrace.training.recipe import Recipe

IDEA = """
from sonotrace.model.plain import Plain

class Idea(Plain):
    title = "My idea"
"""


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    return run_study([], tmp_path_factory.mktemp("study"), size="smoke")


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    drawn = cache(lambda patients: write_phantoms(tmp_path_factory.mktemp("drawn"), patients))
    return drawn, cache(lambda *paths: take_in(paths, None, keep_examples=True))


@pytest.fixture(autouse=True)
def read_once(kept, monkeypatch):
    """Drawing and reading are slow, so the tests share them. `finished` and `own` do their own."""
    drawn, read = kept
    monkeypatch.setattr(job, "write_phantoms", lambda folder, patients: drawn(patients))
    monkeypatch.setattr(job, "take_in", lambda paths, options, keep_examples: read(*paths))


@pytest.fixture(scope="module")
def own(finished, phantoms, tmp_path_factory):
    """Two tables of a user's own, and a study of the first that stopped in its fourth run."""
    folder = tmp_path_factory.mktemp("own")
    north, south = (
        write_table(
            folder / f"{name}.csv", [r | {"dataset": name} for r in phantom_rows(phantoms / part)]
        )
        for name, part in (("north", "train"), ("south", "test"))
    )
    locator = finished.folder / "runs" / finished.runs[0].key / "model"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(conduct, "carry_out", lambda _, out, overwrite: shutil.copytree(locator, out))
        trained = watch_training(patch, stop_at="plain")
        with pytest.raises(KeyboardInterrupt):
            run_study(north, folder / "study", size="smoke")
    assert trained == ["trace", "resnet50"]
    return north, south, folder / "study"


def watch_training(patch, stop_at=None):
    trained, fit = [], conduct.fit

    def watched(plan, checkpoint):
        if plan.course.recipe.method == stop_at:
            raise KeyboardInterrupt
        trained.append(plan.course.recipe.method)
        return fit(plan, checkpoint)

    patch.setattr(conduct, "fit", watched)
    return trained


def test_the_smoke_size_fills_every_table(finished):
    assert all(run.done for run in finished.runs)
    for number, rows in enumerate([9, 9, 3, 6, 9], start=1):
        table = read_rows(finished.folder / f"table{number}.csv")
        done = [row for row in table if row["status"] == "done"]
        assert len(done) == rows
        assert all(float(r["auc_low"]) <= float(r["auc"]) <= float(r["auc_high"]) for r in done)
        assert {row["status"] for row in table if row not in done} == {"not run"}
    figure = ElementTree.parse(finished.folder / "figure3.svg").getroot()
    assert "".join(figure.itertext()).count("Separation") == 4
    assert "synthetic phantoms" in (finished.folder / "report.html").read_text()


def test_tables_are_rebuilt_and_a_method_added_without_training_the_rest(
    finished, tmp_path, monkeypatch
):
    out, trained = tmp_path / "moved", watch_training(monkeypatch)
    shutil.copytree(finished.folder / "runs", out / "runs")
    run_study([], out, size="smoke", train=False)
    for file in finished.folder.glob("*.*"):
        assert (out / file.name).read_bytes() == file.read_bytes()

    (tmp_path / "study_idea.py").write_text(IDEA)
    monkeypatch.syspath_prepend(tmp_path)
    run_study([], out, size="smoke", methods=["study_idea:Idea"])
    assert trained == ["study_idea:Idea"]
    assert "--method study_idea:Idea --out FOLDER --table table1" in (out / "report.md").read_text()
    for name in ("table1.csv", "table2.csv"):
        rows = {row["method"]: row for row in read_rows(out / name) if row["status"] == "done"}
        # The idea is the plain encoder by another name, and gets the same seed, views and crops.
        assert rows["My idea"] | {"method": ""} == rows["Plain encoder"] | {"method": ""}


def test_a_tables_printed_command_trains_that_table_alone(finished, tmp_path, run, monkeypatch):
    shutil.copytree(finished.folder / "runs", tmp_path / "runs")
    for lost in finished.runs:
        if lost.title.startswith(("Direct predictor", "ResNet-50")):
            shutil.rmtree(tmp_path / "runs" / lost.key)
    page = (finished.folder / "report.md").read_text()
    command = re.search(r"whether editing matters.*?\n    sonotrace ([^\n]*)", page, re.DOTALL)[1]
    trained = watch_training(monkeypatch)

    assert run(*(tmp_path if word == "FOLDER" else word for word in command.split()))[0] == 0
    assert trained == ["direct"]
    assert (tmp_path / "editing.csv").read_text() == (finished.folder / "editing.csv").read_text()
    assert [row["status"] for row in read_rows(tmp_path / "table1.csv")[:3]] == [
        *("done", "not yet run", "done")
    ]


def test_a_table_whose_data_is_absent_is_refused(own, tmp_path):
    with pytest.raises(SonotraceError, match="lacks the data sets for table3"):
        run_study(own[0], tmp_path, size="smoke", tables=["table3"])


def test_after_an_upgrade_the_report_is_rebuilt_and_no_stale_run_is_continued(
    finished, tmp_path, monkeypatch, request
):
    shutil.copytree(finished.folder / "runs", tmp_path / "runs")
    monkeypatch.setattr(code, "DECISIVE", code.DECISIVE[1:])
    code.code_digest.cache_clear()
    request.addfinalizer(code.code_digest.cache_clear)

    with pytest.raises(SonotraceError, match="code that trains has changed"):
        run_study([], tmp_path, size="smoke")
    afresh = run_study([], tmp_path, size="smoke", tables=["editing"], dry_run=True, overwrite=True)
    assert not any(run.done for run in afresh.runs)
    run_study([], tmp_path, size="smoke", train=False)
    for file in finished.folder.glob("*.*"):
        assert (tmp_path / file.name).read_bytes() == file.read_bytes()


def test_a_stopped_study_continues_and_scores_a_new_set_from_kept_weights(
    own, tmp_path, monkeypatch
):
    north, south, stopped = own
    rows = read_rows(south)
    again = write_table(
        tmp_path / "again.csv", [row | {"mask": "", "report": ""} for row in rows[::-1]]
    )
    trained = watch_training(monkeypatch, stop_at="plain")
    monkeypatch.setattr(conduct, "carry_out", None)
    for later in (south, again):
        with pytest.raises(KeyboardInterrupt):
            run_study([north, later], stopped, size="smoke")
    studied = run_study([north, south], stopped, size="smoke", train=False)

    assert trained == []
    statuses = {
        r["method"]: r["status"]
        for r in read_rows(stopped / "table2.csv")
        if r["tested_on"] == "south"
    }
    assert (statuses["ResNet-50"], statuses["CBM"]) == ("done", "not yet run")
    # Without its outlines and reports, each image gets the same answer.
    stored = [
        json.loads(file.read_text())
        for file in (stopped / "runs" / studied.runs[1].key).glob("*.json")
    ]
    first, second = (
        dict(zip(one["images"], one["probabilities"], strict=True))
        for one in stored
        if len(one["images"]) == len(rows)
    )
    assert first == pytest.approx(second, abs=1e-4)
    assert len(set(first.values())) > 20


def test_a_dry_run_estimates_what_is_left_and_writes_nothing(own, tmp_path):
    north, _, stopped = own
    runs = run_study(north, stopped, size="smoke", dry_run=True).runs
    assert [run.done for run in runs[:4]] == [True, True, True, False]
    assert all((run.seconds > 0) != run.done for run in runs)
    fresh = run_study(north, tmp_path / "none", size="smoke", dry_run=True).runs
    assert fresh[0].seconds > fresh[1].seconds
    assert not (tmp_path / "none").exists()


def test_a_run_learns_from_no_held_out_case_and_no_teacher_that_it_lacks(phantoms):
    data = cast(take_in(phantoms / "train", None, keep_examples=True)).source
    make, taught = Variants(Recipe(), SIZES["smoke"]), []
    for share in (1, 0.5, 0.2):
        run = Run(make.trace(taught=share), data, 1, 0, None)
        plan = conduct.plan_run(run)
        assert {case.image for case in plan.seen}.isdisjoint(c.image for c in run.split[1].cases)
        assert all(example.box for example in plan.course.examples)
        told = [
            case.image
            for case in plan.seen
            if case.descriptors or case.birads or plan.cohort.examples[case].outline is not None
        ]
        assert (len(plan.seen), len(told)) == (80, 80 * share)
        taught.append(set(told))
    assert taught[0] > taught[1] > taught[2]


def test_other_files_and_another_sizes_report_are_not_replaced(own, finished, tmp_path):
    (tmp_path / "report.html").write_text("mine")
    for size, out in (("smoke", tmp_path), ("cpu", finished.folder)):
        with pytest.raises(SonotraceError, match="already holds"):
            run_study(own[1], out, size=size)
    with pytest.raises(SonotraceError, match="no run of this study"):
        run_study(own[1], finished.folder, size="smoke", train=False)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"size": "cpu"}, "needs DATA"),
        ({"size": "huge"}, "smoke, cpu, full"),
        ({"size": "smoke", "tables": ["3"]}, 'no table "3". Use one of table1, '),
        ({"size": "smoke", "recipe": "cbm"}, "as a row with --method"),
        ({"size": "smoke", "recipe": Recipe(wide_batch=0)}, "wide_batch above 0"),
        ({"size": "smoke", "methods": ["paper"]}, 'no method "paper"'),
    ],
)
def test_bad_settings_are_refused_at_once(given, message, tmp_path):
    with pytest.raises(SonotraceError, match=message):
        run_study([], tmp_path, **given)


def test_the_installation_and_a_launcher_are_refused(tmp_path, monkeypatch):
    with pytest.raises(SonotraceError, match="part of the installed"):
        run_study([], PACKAGE / "results", size="smoke", dry_run=True)
    monkeypatch.setenv("WORLD_SIZE", "2")
    with pytest.raises(SonotraceError, match="without a launcher"):
        run_study([], tmp_path, size="smoke", dry_run=True)


def test_the_command_lists_rebuilds_and_tells_of_failures(finished, tmp_path, run, monkeypatch):
    shutil.copytree(finished.folder / "runs", tmp_path / "runs")
    command = "study", "--size", "smoke", "--out", tmp_path
    assert run(*command, "--dry-run")[0] == 0
    assert not (tmp_path / "report.html").exists()

    def diverge(plan, checkpoint):
        raise SonotraceError("Training diverged.")

    monkeypatch.setattr(conduct, "fit", diverge)
    shutil.rmtree(tmp_path / "runs" / finished.runs[2].key)
    status, said = run(*command)
    assert (status, "1 run failed. ResNet-50" in said) == (1, True)
    assert read_rows(tmp_path / "table1.csv")[1]["status"] == "not yet run"
