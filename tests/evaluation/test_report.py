import csv
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from evaluation.by_hand import model_card, run, scored
from PIL import Image

from sonotrace.cohort.case import SYNTHETIC, Finding
from sonotrace.evaluation.metrics import Metrics
from sonotrace.evaluation.report import REPORT_FILES, write_report
from sonotrace.evaluation.scored import Run


@pytest.fixture(scope="module")
def written(tmp_path_factory, phantoms):
    root, folder = tmp_path_factory.mktemp("secret-ward"), tmp_path_factory.mktemp("report")
    cases = list(run(30, folds=2, root=root).scored)
    for place, site in enumerate([str(root), "Bed of MRN00001", "<b>East</b>"]):
        cases[place] = replace(cases[place], case=replace(cases[place].case, site=site))
    for one in cases[:40]:
        Image.open(phantoms / "test/images/synthetic-101.png").save(one.case.image)
    dropped = Finding("label_conflict", f"{root}: MRN00099", (root / "MRN00099.png",))
    return folder, write_report(Run(tuple(cases), {}, (dropped,)), folder)


def test_the_files_are_those_of_the_contract(written):
    folder, metrics = written
    files = {str(path.relative_to(folder)) for path in folder.rglob("*.*")}
    assert files == set(REPORT_FILES)
    text = (folder / "metrics.json").read_text()
    assert Metrics.model_validate_json(text) == metrics
    for name in ("auc", "accuracy", "f1", "sensitivity", "specificity"):
        estimate = json.loads(text)[name]
        assert 0 <= estimate["low"] <= estimate["value"] <= estimate["high"] <= 1
    rows = list(csv.DictReader((folder / "predictions.csv").read_text().splitlines()))
    assert len(rows) == 60
    assert {"probability", "shape", "shape_score", "label", "patient", "fold"} <= rows[0].keys()
    figures = list((folder / "figures").iterdir())
    assert len(figures) == 5
    assert all(ElementTree.parse(figure).getroot().tag.endswith("svg") for figure in figures)


def test_what_is_shared_holds_no_scan_path_or_patient_and_fetches_nothing(written):
    folder, _ = written
    for file in (folder / "report.html", folder / "metrics.json", *(folder / "figures").iterdir()):
        text = file.read_text(encoding="utf-8")
        assert not re.search(r'MRN|secret-ward|\.png|base64|<image|src=|href="[^#]', text)
    assert "&lt;b&gt;East" in (folder / "report.html").read_text(encoding="utf-8")


def test_the_errors_are_pictured_on_a_page_marked_as_patient_data(written):
    page = (written[0] / "errors-patient-data.html").read_text(encoding="utf-8")
    assert "This page is patient data" in page
    assert "data:image/jpeg" in page
    assert "MRN" in page


@pytest.mark.parametrize("case", [("normal", 0.2), ("benign", None), ("malignant", 0.7)])
def test_an_undefined_metric_is_shown_as_undefined(case, tmp_path):
    card = model_card(concepts=(), notes=("Too few cancers.",))
    write_report(Run((scored(*case, card=card, dataset=SYNTHETIC),), {}), tmp_path)
    assert json.loads((tmp_path / "metrics.json").read_text())["auc"] is None
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("AUC undefined", "Synthetic data.", "Too few cancers."))
    assert not re.search(r"\bnan\b", page)
