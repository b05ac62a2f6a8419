import pytest
from hospital import dicom, kinds, labels, levels, only, read, save, touch

from sonotrace.errors import SonotraceError


def join(folder, images, sheet, **options):
    """Join a sheet to images given as "patient accession side", with "-" for an empty tag."""
    for name, tags in images.items():
        dicom(folder / "export" / name, *(tag.strip("-") for tag in tags.split()))
    return read(folder / "export", labels=save(folder / "sheet.csv", sheet), **options)


def test_by_accession_number(tmp_path):
    dicom(tmp_path / "export/mammogram", "007", "A1", Modality="MG")
    images = {"a": "007 A1 L", "b": "007 A1 L", "c": "008 A2 R", "d": "009 A3 R"}
    sheet = (
        "Name,DOB,Accession No,Pathology\nJane Doe,1961,a1,M\nJane Doe,1961,A2,B\nJane,1961,A9,B"
    )
    cohort = join(tmp_path, images, sheet)
    assert labels(cohort) == {"a": "malignant", "b": "malignant", "c": "benign"}
    assert [case.patient for case in cohort.cases] == ["007", "007", "008"]
    assert cohort.cases[0].dataset == str(tmp_path / "export")
    assert kinds(cohort) == ["other_modality", "unmatched_image", "unmatched_row"]
    assert only(cohort, "unmatched_row").message.startswith("sheet.csv, row 4:")
    assert only(cohort, "unmatched_image").images == (tmp_path / "export/d",)
    assert not any("Jane" in f.message or "1961" in f.message for f in cohort.findings)


def test_by_patient_and_side_when_the_laboratory_has_its_own_numbers(tmp_path):
    sheet = "MRN;Laterality;Accession;Result\n1;Left;S-1;malignant\n1;R;S-2;benign"
    cohort = join(tmp_path, {"l": "1 A1 L", "r": "1 A1 R"}, sheet)
    assert (labels(cohort), kinds(cohort)) == ({"l": "malignant", "r": "benign"}, [])


@pytest.mark.parametrize(
    ("images", "rows", "reason"),
    [
        ({"a": "1 A1 L", "b": "1 A1 R"}, "1,A1,,M", "both breasts"),
        ({"a": "1 A1 L"}, "1,A1,bilateral,M", "both breasts"),
        ({"a": "1 A1 B"}, "1,A1,L,M", "both breasts"),
        ({"a": "1 A1 -"}, "1,A1,L,M\n1,A1,R,B", "different labels"),
        ({"a": "1 A1 L"}, "1,A1,L,M\n1,A1,L,B", "different labels"),
        ({"a": "1 A1 L"}, "1,A1,L,B\n1,A1,L,", "different labels"),
        ({"a": "1 A1 L"}, "1,A1,L,B\n1,,L,M", "different labels"),
        ({"a": "1 A1 -"}, "1,,L,M", "which breast"),
        ({"a": "1 A1 L", "b": "1 A2 L"}, "1,,,M", "several studies"),
        ({"a": "1 A1 L"}, "2,A1,L,M", "patient id does not"),
        ({"a": "1 A1 L", "b": "2 A1 L"}, ",A1,L,M", "several patients"),
    ],
)
def test_an_ambiguous_image_is_listed_and_left_out(tmp_path, images, rows, reason):
    sheet = f"patient,accession,side,label\n9,A9,L,B\n{rows}"
    cohort = join(tmp_path, {**images, "clear": "9 A9 L"}, sheet)
    assert labels(cohort) == {"clear": "benign"}
    finding = only(cohort, "ambiguous_image")
    assert reason in finding.message
    assert {image.name for image in finding.images} == set(images)


def test_the_other_breast_and_other_studies_take_no_label(tmp_path):
    images = {"l": "1 A1 L", "r": "1 A1 R", "unmarked": "1 A1 -", "earlier": "1 A0 L"}
    cohort = join(tmp_path, images, "patient,accession,side,label\n1,A1,L,M")
    assert labels(cohort) == {"l": "malignant"}
    assert kinds(cohort) == ["ambiguous_image", "unmatched_image"]


def test_lesions_with_one_label_give_only_what_they_share(tmp_path):
    sheet = "accession,label,shape,halo,birads\nA1,B,oval,no,3\nA1,B,round,no,4a"
    cohort = join(tmp_path, {"a": "1 A1 L"}, sheet)
    assert (levels(cohort.cases[0]), cohort.cases[0].birads) == ({"halo": "absent"}, None)
    assert kinds(cohort) == ["unconfirmed_join"]


def test_the_sheet_names_the_patients_of_an_export_with_new_ids(tmp_path):
    images = {"a": "anon1 A1 L", "b": "anon2 A2 L"}
    cohort = join(tmp_path, images, "patient,accession,label\n5,A1,B\n5,A2,M")
    assert [case.patient for case in cohort.cases] == ["5", "5"]
    assert kinds(cohort) == ["unconfirmed_join"]


def test_lost_leading_zeros_are_named_and_not_guessed(tmp_path):
    with pytest.raises(SonotraceError, match="leading zeros"):
        join(tmp_path, {"a": "007 A1 L"}, "patient,side,label\n7,L,B")


def test_pictures_join_by_name(tmp_path):
    export = touch(tmp_path / "export", "p/a.png", "p/b.png", "q/b.png", "q/deep/c.png")
    with pytest.raises(SonotraceError, match="image column"):
        read(export, labels=save(tmp_path / "sheet.csv", "patient,label\np,B"))
    sheet = "file,label\nD:\\export\\p\\a.png,B\nb.png,B\nC,M"
    cohort = read(export, labels=save(tmp_path / "sheet.csv", sheet))
    assert labels(cohort) == {"a.png": "benign", "c.png": "malignant"}
    assert len(only(cohort, "ambiguous_image").images) == 2


def test_an_image_column_tells_lesions_apart(tmp_path):
    images = {"a": "1 A1 L", "b": "1 A1 L", "unnamed": "1 A1 L", "c": "2 100 L"}
    cohort = join(tmp_path, images, "accession,image,label\nA1,a,B\nA1,b,M\n100.0,,B")
    assert labels(cohort) == {"a": "benign", "b": "malignant", "c": "benign"}
    assert kinds(cohort) == ["unmatched_image"]


def test_one_outline_is_not_given_to_several_images(tmp_path):
    images = {"a": "1 A1 L", "b": "1 A1 L", "c": "2 A2 L"}
    cohort = join(tmp_path, images, "accession,label,box\nA1,B,1 2 30 40\nA2,B,5 6 70 80")
    assert [case.box for case in cohort.cases] == [None, None, (5, 6, 70, 80)]
    assert kinds(cohort) == ["unmatched_mask"]


def test_labels_are_not_ignored_for_a_table(tmp_path):
    table = save(touch(tmp_path, "a.png") / "cohort.csv", "image,label\na.png,B")
    with pytest.raises(SonotraceError, match="labels of its own"):
        read(table, labels=table)


def test_a_side_in_the_description_keeps_the_other_breast_out(tmp_path):
    for name, description in {"l": "LT BREAST", "r": "Right"}.items():
        dicom(tmp_path / "export" / name, "1", "A1", SeriesDescription=description)
    dicom(tmp_path / "export/either", "2", "A2", StudyDescription="US Breast Bilateral")
    cohort = join(tmp_path, {}, "Accession,Side,Pathology\nA1,L,M\nA2,L,M")
    assert labels(cohort) == {"l": "malignant"}
    assert only(cohort, "unmatched_image").images == (tmp_path / "export/r",)
    assert only(cohort, "ambiguous_image").images == (tmp_path / "export/either",)


def test_a_dicomdir_stands_for_its_export(tmp_path):
    dicom(tmp_path / "export/a", "1", "A1")
    index = touch(tmp_path, "export/DICOMDIR") / "export/DICOMDIR"
    sheet = save(tmp_path / "sheet.csv", "Accession,Pathology\nA1,M")
    assert labels(read(index, labels=sheet)) == {"a": "malignant"}
