import json
import shutil

from PIL import Image
from tables import phantom_rows, read_rows, write_table

import sonotrace


def findings(folder):
    found = json.loads((folder / "findings.json").read_text())["findings"]
    return {finding["kind"]: finding for finding in found}


def test_a_clean_cohort_has_no_finding_and_reads_back_the_same(phantoms, tmp_path):
    first = sonotrace.check(phantoms / "test", tmp_path / "a")
    second = sonotrace.check(tmp_path / "a/cohort.csv", tmp_path / "b")
    assert first == second
    assert (first.findings, first.images, first.concepts["shape"].missing) == ((), 30, 10)
    assert read_rows(tmp_path / "a/cohort.csv") == read_rows(tmp_path / "b/cohort.csv")
    assert "<q>taller than wide</q>" in (tmp_path / "a/report.html").read_text()


def test_each_fault_is_found_and_costs_no_other_row(phantoms, tmp_path, run):
    rows = phantom_rows(phantoms / "train")[:40]
    for row in rows:
        row |= {"fold": 1, "site": "<b>North</b>" if row["label"] == "malignant" else "South"}
    shutil.copy(rows[0]["image"], tmp_path / "copy.png")
    (tmp_path / "<i>broken.png").write_bytes(b"not a picture")
    Image.new("1", (50, 90), 1).save(tmp_path / "small.png")
    rows.append(rows[0] | {"image": "copy.png", "label": "benign", "patient": "=1+1"})
    rows.append(rows[1] | {"image": "<i>broken.png"})
    rows[2]["mask"] = "small.png"
    rows[3] |= {"patient": rows[4]["patient"], "fold": 2}
    rows[5]["report"] = "Patient declined the examination."

    status, _ = run("check", write_table(tmp_path / "t.csv", rows), "--out", tmp_path / "out")

    found = findings(tmp_path / "out")
    assert status == 1
    assert set(found) == {
        *("unreadable", "duplicate_across_labels", "patient_across_folds"),
        *("bad_mask", "empty_report", "site_shortcut"),
    }
    assert found["bad_mask"]["images"] == [rows[2]["image"]]
    assert "t.csv, row 4" in found["bad_mask"]["message"]
    cohort = read_rows(tmp_path / "out/cohort.csv")
    assert len(cohort) == 42
    assert cohort[0]["group"] == cohort[40]["group"] != cohort[1]["group"]
    assert cohort[40]["patient"] == "'=1+1"
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;b&gt;North" in page
    assert "<i>" not in page


def test_the_table_being_checked_is_never_replaced(phantoms, run):
    status, said = run("check", phantoms / "test", "--out", phantoms / "test", "--overwrite")
    assert (status, "is the data being checked" in said) == (2, True)


def test_bus_bra_has_a_scanner_shortcut_and_copies_across_folds(real_data, tmp_path):
    audit = sonotrace.check(real_data / "bus-bra", tmp_path)
    assert audit.labels == {"benign": 1268, "malignant": 607, "normal": 0}
    assert any("Toshiba" in f.message for f in audit.findings if f.kind == "scanner_shortcut")
    assert "duplicate_across_folds" in findings(tmp_path)
    assert audit.unreadable == ()
