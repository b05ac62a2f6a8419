import json
from dataclasses import replace

import pytest
from evaluation import by_hand

import sonotrace
from sonotrace.cohort.case import Label
from sonotrace.evaluation.metrics import measure
from sonotrace.evaluation.predictions import write_predictions
from sonotrace.evaluation.scored import Run


def report(folder, *, change=tuple, scan="", **settings):
    """Each run has the same scans in a folder of its own."""
    folder.mkdir()
    made = Run(tuple(change(by_hand.run(60, root=folder, **settings).scored)), {})
    for one in made.scored:
        one.case.image.write_text(scan + one.case.image.name)
    write_predictions(made, folder)
    return made


def test_the_difference_is_that_of_the_two_reports_in_any_order_of_rows(tmp_path, run):
    poor = measure(report(tmp_path / "a", noise=4))
    good = measure(report(tmp_path / "b", noise=0.3, folds=2, change=reversed))
    assert run("compare", tmp_path / "a", tmp_path / "b", "--out", tmp_path / "c.json")[0] == 0
    found = json.loads((tmp_path / "c.json").read_text())
    assert (found["n"], found["patients"]) == (120, 60)
    for name in ("auc", "accuracy", "f1", "sensitivity", "specificity"):
        expected = getattr(good, name).value - getattr(poor, name).value
        assert found[name]["difference"]["value"] == pytest.approx(expected)
    assert found["auc"]["difference"]["low"] > 0


def test_a_run_does_not_differ_from_itself(tmp_path):
    report(tmp_path / "a")
    same = sonotrace.compare(tmp_path / "a", tmp_path / "a")
    assert same.auc.difference.low == same.auc.difference.high == 0
    assert "+0.000 (+0.000 to +0.000)" in same.table()


def relabelled(cases):
    return replace(cases[0], case=replace(cases[0].case, label=Label.BENIGN)), *cases[1:]


@pytest.mark.parametrize(
    "other", [{"change": lambda cases: cases[1:]}, {"change": relabelled}, {"scan": "other"}]
)
def test_runs_on_different_cases_are_refused(other, tmp_path, run):
    report(tmp_path / "a")
    report(tmp_path / "b", **other)
    status, message = run("compare", tmp_path / "a", tmp_path / "b")
    assert status == 2
    assert "different cases" in message


def test_what_is_no_report_is_refused(tmp_path):
    with pytest.raises(sonotrace.SonotraceError, match=r"has no predictions\.csv"):
        sonotrace.compare(tmp_path, tmp_path)
    (tmp_path / "predictions.csv").write_text("image,status,label,threshold\na.png,ok,benign,0.5")
    with pytest.raises(sonotrace.SonotraceError, match="row 2"):
        sonotrace.compare(tmp_path, tmp_path)
