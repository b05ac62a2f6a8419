"""Tables and verdicts, from answers that are made up so that the truth is known."""

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score
from tables import read_rows

from sonotrace.evaluation.intervals import Estimate
from sonotrace.study.store import Answers
from sonotrace.study.verdicts import verdict_of


def truth(test):
    return np.array([case.label == "malignant" for case in test.cases])


def answer(study, skill, runs=None):
    """Keep answers whose classes lie `skill(run)` deviations apart."""
    random = np.random.default_rng(0)
    for run in runs or study.schedule.runs:
        for test in run.tests.values():
            scores = skill(run) * (truth(test) - 0.5) + random.normal(size=len(test.places))
            chances = [None, *(1 / (1 + np.exp(-scores[1:])))]
            spots = [(score, -score) for score in scores[1:]]
            answers = Answers(
                images=(), probabilities=chances, bottlenecks=spots, concepts=["shape"]
            )
            study.store.keep(run, test, answers)


def written(study, out):
    study.write(out)
    claims = {row["claim"]: row["verdict"] for row in read_rows(out / "claims.csv")}
    return claims, {(row["method"], row["tested_on"]): row for row in read_rows(out / "table1.csv")}


def test_cells_match_scikit_learn_and_verdicts_follow_the_numbers(paper_study, tmp_path):
    study = paper_study("BUS-BRA", "Ardakani", patients=150)
    skills = {"trace": 4, "direct": 4}

    def skill(run):
        return 0 if run.variant.taught < 0.5 else skills.get(run.variant.recipe.method, 0.5)

    answer(study, skill)
    claims, table = written(study, tmp_path)

    expected = []
    for run in study.schedule.runs:
        if run.variant.title == "CEM":
            test = run.split[1]
            y, p = truth(test), np.array([0.5, *study.store.answers(run, test).probabilities[1:]])
            called = np.array([not y[0], *(p[1:] >= 0.5)])
            expected.append([roc_auc_score(y, p), accuracy_score(y, called), f1_score(y, called)])
    cem, trace = table["CEM", "BUS-BRA"], table["TRACE", "BUS-BRA"]
    found = [float(cem[metric]) for metric in ("auc", "accuracy", "f1")]
    assert found == pytest.approx(np.mean(expected, axis=0), abs=1e-4)
    assert float(cem["auc_low"]) < found[0] < float(cem["auc_high"])
    assert float(cem["auc_difference"]) == pytest.approx(found[0] - float(trace["auc"]), abs=2e-4)
    assert table["CEM", "BrEaST"]["status"] == "not run"

    assert claims["TRACE has the best AUC, accuracy and F1 (BUS-BRA)."] == "supported"
    assert claims["TRACE has the best accuracy (BUS-BRA to Ardakani)."] == "supported"
    assert claims["TRACE's features separate the classes best."] == "supported"
    assert claims["TRACE has the best AUC (BUS-BRA to BUS_UC)."] == "not run"
    (scarce,), (editing,) = ([v for c, v in claims.items() if w in c] for w in ("stays", "direct"))
    assert (scarce, editing) == ("not supported", "too close to tell")


def test_a_part_finished_study_shows_what_it_has_and_judges_nothing_early(paper_study, tmp_path):
    study = paper_study("BUS-BRA")
    answer(study, lambda run: 2, study.schedule.runs[:4])
    claims, table = written(study, tmp_path)
    assert (table["TRACE", "BUS-BRA"]["status"], table["TRACE", "BUS-BRA"]["runs"]) == (
        "partly run",
        "1",
    )
    assert (table["CEM", "BUS-BRA"]["status"], table["CEM", "BUS-BRA"]["auc"]) == (
        "not yet run",
        "",
    )
    assert set(claims.values()) == {"not run"}
    for page in ("report.html", "report.md"):
        assert all(
            words in (tmp_path / page).read_text() for words in ("1 of 3 runs", "not yet run")
        )


def test_the_report_says_when_no_row_can_zoom(paper_study, tmp_path):
    for patients, told in ((60, False), (3, True)):
        study = paper_study("BUS-BRA", size="smoke", patients=patients)
        study.write(tmp_path / "out")
        assert ("too few marked masses" in (tmp_path / "out/report.md").read_text()) == told


def test_a_data_sets_name_stays_text(paper_study, tmp_path):
    paper_study("=<b>a|$b_$").write(tmp_path)
    assert "<b>" not in (tmp_path / "report.html").read_text()
    assert r"=\<b\>a\|$b\_$" in (tmp_path / "report.md").read_text()
    assert "'=<b>" in (tmp_path / "table1.csv").read_text()


@pytest.mark.parametrize(
    ("intervals", "margin", "needs", "verdict"),
    [
        ([(0.01, 0.05), (0.02, 0.03)], 0, 2, "supported"),
        ([(0.01, 0.05), (-0.01, 0.03)], 0, 2, "too close to tell"),
        ([(0.01, 0.05), (-0.01, 0.03)], 0.02, 2, "supported"),
        ([(0.01, 0.05), (-0.03, -0.01)], 0, 2, "not supported"),
        ([(0.01, 0.05), (-0.03, -0.01)], 0.02, 2, "too close to tell"),
        ([(0.01, 0.05), (-0.03, -0.01)], 0, 1, "supported"),
        ([(0, 0)], 0, 1, "too close to tell"),
    ],
)
def test_the_rule(intervals, margin, needs, verdict):
    estimates = [Estimate(value=(low + high) / 2, low=low, high=high) for low, high in intervals]
    assert verdict_of(estimates, margin, needs) == verdict
