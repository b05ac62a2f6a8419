import pytest
from hospital import dicom, kinds, levels, only, read, save, touch

from sonotrace.cohort.reading.table import write_cohort
from sonotrace.errors import SonotraceError

OVAL = "There is an oval, circumscribed mass."
BOTH = "Left breast: an oval mass. Right breast: an irregular mass."


def shapes(cohort):
    return {case.image.name: levels(case).get("shape") for case in cohort.cases}


@pytest.fixture
def export(tmp_path):
    for name, *tags in map(str.split, ("l 1 A1 L", "r 1 A1 R", "x 2 A2 L")):
        dicom(tmp_path / "export" / name, *tags)
    sheet = save(tmp_path / "sheet.csv", "accession,side,label\nA1,L,B\nA1,R,M\nA2,L,B")
    return lambda **options: read(tmp_path / "export", labels=sheet, **options)


def test_the_report_column_holds_text_or_a_file(tmp_path):
    touch(tmp_path, "a.png")
    save(tmp_path / "notes/b.txt", "An irregular mass. BI-RADS 5.")
    rows = [
        ["image", "label", "margin", "report"],
        ["a.png", "B", "spiculated", f"Jane Doe. {OVAL}"],
        ["b.png", "M", "", "notes\\b.txt"],
        ["c.png", "M", "", "notes/absent.txt"],
        ["d.png", "M", "", "Jane Doe attended."],
    ]
    cohort = read(save(tmp_path / "t.csv", rows))
    first, second = cohort.cases[:2]
    assert levels(first) == {"shape": "oval", "margin": "spiculated"}
    assert set(first.phrases) == {"shape"}
    assert "oval" in first.phrases["shape"]
    assert (levels(second), second.birads) == ({"shape": "irregular"}, "5")
    assert kinds(cohort) == ["empty_report", "report_conflict", "unreadable_report"]
    assert only(cohort, "empty_report").message.startswith("t.csv, row 5:")
    write_cohort(cohort, tmp_path / "cohort.csv", tmp_path)
    assert "Jane" not in repr(cohort) + (tmp_path / "cohort.csv").read_text()


def test_a_pathology_report_teaches_nothing(tmp_path):
    text = "image,label,report\na.png,M,Sections show a mass with spiculated margins"
    cohort = read(save(touch(tmp_path, "a.png") / "t.csv", text))
    assert (levels(cohort.cases[0]), kinds(cohort)) == ({}, ["ignored_column"])


def test_a_sheet_of_reports_gives_each_breast_its_own_mass(export, tmp_path):
    rows = [["Accession", "Report text"], ["A1", BOTH], ["A7", OVAL]]
    cohort = export(reports=save(tmp_path / "reports.xlsx", rows))
    assert shapes(cohort) == {"l": "oval", "r": "irregular", "x": None}
    assert "row 3" in only(cohort, "unmatched_report").message


def test_rows_that_may_be_about_different_masses_give_only_what_they_share(export, tmp_path):
    rows = [["accession", "report"], ["A2", OVAL], ["A2", "An oval mass."]]
    assert levels(export(reports=save(tmp_path / "r.csv", rows)).cases[2]) == {"shape": "oval"}


@pytest.mark.parametrize("name", ["A2", "x", "2", "2_left"])
def test_a_folder_of_reports(export, tmp_path, name):
    save(tmp_path / f"reports/{name}.txt", OVAL)
    save(tmp_path / "reports/Jane Doe.txt", OVAL)
    cohort = export(reports=tmp_path / "reports")
    assert shapes(cohort) == {"l": None, "r": None, "x": "oval"}
    assert "Jane" not in only(cohort, "unmatched_report").message


def test_structured_reports_in_the_export_join_their_own_study(export, tmp_path):
    dicom(tmp_path / "export/sr1", "1", "A1", report=BOTH)
    dicom(tmp_path / "export/sr2", "2", "A5", report=OVAL)
    cohort = export()
    assert shapes(cohort) == {"l": "oval", "r": "irregular", "x": None}
    assert kinds(cohort) == ["unmatched_report"]


def test_reports_that_disagree_leave_the_concept_missing(export, tmp_path):
    dicom(tmp_path / "export/sr", "2", "A2", report="An irregular mass.")
    cohort = export(reports=save(tmp_path / "reports/A2.txt", OVAL).parent)
    assert levels(cohort.cases[2]) == {"margin": "circumscribed"}
    assert kinds(cohort) == ["report_conflict"]


def test_reports_that_fit_no_image_are_refused(export, tmp_path):
    with pytest.raises(SonotraceError, match="no report that fits"):
        export(reports=save(tmp_path / "reports/Z.txt", OVAL).parent)
