from pathlib import Path

import pytest
from hospital import facts, kinds, labels, levels, only, read, save, touch, workbook
from hypothesis import given
from hypothesis import strategies as st

from sonotrace.cohort.case import Case, Cohort, Label
from sonotrace.cohort.reading.reader import ReadOptions
from sonotrace.cohort.reading.table import write_cohort
from sonotrace.cohort.tables import sheet
from sonotrace.errors import SonotraceError
from sonotrace.imaging import Box
from sonotrace.lexicon import CONCEPTS

FILES = ("a.png", "b.png", "c.png", "scans/d.png", "scans/e.png", "masks/d.png", "masks/e.png")


@pytest.fixture
def home(tmp_path):
    return touch(tmp_path, *FILES)


@pytest.fixture(scope="module")
def shared_home(tmp_path_factory):
    return touch(tmp_path_factory.mktemp("table"), *FILES)


def table(home, text, **options):
    return read(save(home / "cohort.csv", text), **options)


def refusal(home, text, **options):
    with pytest.raises(SonotraceError) as error:
        table(home, text, **options)
    return str(error.value)


def test_every_column_is_read(home):
    cohort = table(
        home,
        "image,label,patient,site,fold,mask,box,birads,margin,posterior_features,halo\n"
        'scans/d.png,M,007,Leeds,2,masks/d.png;masks/e.png,"[9,2,10,7]",4b,ill-defined,None,\n',
    )
    (case,) = cohort.cases
    assert (case.image, case.label, case.patient) == (home / "scans/d.png", "malignant", "007")
    assert (case.site, case.fold, case.box, case.birads) == ("Leeds", 2, (9, 2, 10, 7), "4B")
    assert case.masks == (home / "masks/d.png", home / "masks/e.png")
    assert levels(case) == {"margin": "indistinct", "posterior_features": "none"}
    assert (case.dataset, case.origin, cohort.findings) == (str(home), "cohort.csv, row 2", ())


HEADINGS = (
    ["image", "Filename", "IMAGE_PATH"],
    ["label", "Pathology", " Class "],
    ["patient", "Patient ID", "MRN"],
    ["echo_pattern", "Echogenicity", "Echo pattern"],
)
SPELLINGS = {"benign": ["Benign", "B", "0", " BENIGN"], "malignant": ["Malignant ", "m", "1"]}


@given(st.data())
def test_a_table_reads_the_same_however_it_is_saved(shared_home, data):
    def pick(options):
        return data.draw(st.sampled_from(options))

    truth = [
        (
            name,
            pick(list(SPELLINGS)),
            pick(["007", "7", "é,1", 'a"b', "x;y"]),
            pick(["anechoic", ""]),
        )
        for name in FILES[:5]
    ]
    order = data.draw(st.permutations(range(4)))
    lines = [[pick(names) for names in HEADINGS]] + [
        [name.replace("/", pick("/\\")), pick(SPELLINGS[label]), patient, echo.title()]
        for name, label, patient, echo in truth
    ]
    rows = pick([[], [["Breast study, 2024"], []], [["Pathology"], ["Exported", "today"]]])
    margin = pick([[], [""]])
    for line in lines:
        rows = [*rows, margin + [line[at] for at in order], *pick([[], [[]], [[""] * 4]])]
    cohort = read(save(shared_home / pick(["t.csv", "t.xlsx"]), rows, pick(",;\t")))
    assert [
        (case.image, case.label, case.patient, levels(case).get("echo_pattern", ""))
        for case in cohort.cases
    ] == [(shared_home / name, *rest) for name, *rest in truth]


@given(st.lists(st.text() | st.sampled_from(['"', ",", "\n", "a.png", "benign", "\0"])))
def test_any_text_gives_a_cohort_or_a_message(shared_home, pieces):
    header = "image,label,mask,box,fold,birads,margin,report,side\na.png,benign,"
    try:
        cohort = table(shared_home, header + "".join(pieces))
    except SonotraceError as error:
        message = str(error)
        assert "cohort.csv" in message
    else:
        assert cohort.cases[0].label == "benign"


def descriptors(concept):
    sets = st.frozensets(
        st.sampled_from(concept.levels), min_size=1, max_size=len(concept.levels) - 1
    )
    return st.lists(sets, min_size=1, max_size=3).map(concept.together)


IDS = st.none() | st.sampled_from(["007", "=1+1", "'=x", "-5", "@a", "a,b", 'é"', "NA1"])
SIDES = st.floats(2, 2000)


@given(
    st.fixed_dictionaries({}, optional={name: descriptors(c) for name, c in CONCEPTS.items()}),
    st.fixed_dictionaries(
        {
            "label": st.sampled_from(Label),
            **dict.fromkeys(("patient", "stated_group", "site", "scanner"), IDS),
            "fold": st.none() | st.integers(0, 10),
            "box": st.none() | st.builds(Box, SIDES, SIDES, SIDES, SIDES),
            "birads": st.sampled_from([None, "0", "4", "4A"]),
        }
    ),
    st.lists(st.sampled_from(FILES[5:]), unique=True),
)
def test_a_written_cohort_reads_back_the_same(shared_home, said, fields, masks):
    masks = tuple(shared_home / mask for mask in masks)
    case = Case(
        shared_home / "a.png", dataset="X", origin="", masks=masks, descriptors=said, **fields
    )
    out = shared_home / "out"
    out.mkdir(exist_ok=True)
    write_cohort(Cohort((case,)), shared_home / "staged.csv", out)
    (shared_home / "staged.csv").replace(out / "cohort.csv")
    assert "../a.png" in (out / "cohort.csv").read_text(encoding="utf-8")
    assert facts(read(out)) == facts(Cohort((case,)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("image,label,margin\na.png,B,\n\nb.png,B,spiky", 'cohort.csv, row 4: margin "spiky"'),
        ("image,label,fold\na.png,B,1.5", 'row 2: fold "1.5"'),
        ("image,label,box\na.png,B,0.1 0.2 0.3 0.4", "in pixels"),
        ("image,label,patient\na.png,B,1.23457E+11", "formatted as text"),
        ("image,Pathology,Diagnosis\na.png,B,M", '--column "label=Pathology"'),
        ("image,label,Label\na.png,B,M", "Rename"),
        ("image,verdict\na.png,B", "--column label=HEADING"),
        ("accession,label\n1,B", "--labels"),
        ("image,label,site\na.png,B,Leeds, UK", "row 2: 4 cells under 3"),
        ('image,label,report\na.png,B,"oval\nb.png,M,round', "row 2: not valid CSV"),
        ("image,label\nx.png,B\ny.png,M", "none of the images"),
        ("image,label\n", "no rows"),
        ("image,label\na.png,1\nb.png,2", "value,label\n1,\n2,"),
        ("image,label\na.png,yes", "--label-map"),
    ],
)
def test_a_refusal_names_cause_and_remedy(home, text, expected):
    assert expected in refusal(home, text)


def test_bad_rows_are_listed_together_up_to_a_cap(home):
    message = refusal(home, "image,label,shape\n" + "a.png,B,square\n" * 25)
    assert "row 11:" in message
    assert message.endswith("and 15 more.")


@pytest.mark.parametrize("column", ["label", "margin", "birads", "fold", "side"])
def test_no_message_quotes_a_report(home, column):
    cells = {"image": "a.png", "label": "B", column: "Jane Doe has a lump. It is oval."}
    assert "Jane" not in refusal(home, [list(cells), list(cells.values())])


def test_no_message_quotes_the_rows_of_a_table_without_a_header(home):
    assert "Jane" not in refusal(home, "a.png,malignant,Jane Doe,1961-02-03\n")


def test_the_drafted_label_map_works_once_it_is_filled_in(home):
    text = "image,Histology\na.png,Fibroadenoma\nb.png,B5b\nc.png,B3\n"
    draft = refusal(home, text).partition("\n\n")[2]
    assert draft == "value,label\nB3,\nB5b,malignant\nFibroadenoma,benign"
    assert refusal(home, text, label_map=save(home / "map.csv", draft)).endswith("\nB3,")
    cohort = table(home, text, label_map=save(home / "map.csv", draft.replace("B3,", "b3,exclude")))
    assert labels(cohort) == {"a.png": "benign", "b.png": "malignant"}
    assert "row 4" in only(cohort, "empty_label").message


def test_a_label_map_may_reverse_the_digits_but_not_contradict_itself(home):
    text = "image,label\na.png,0\nb.png,1.0"
    cohort = table(home, text, label_map=save(home / "map.csv", "0;Malignant\n1;Benign"))
    assert labels(cohort) == {"a.png": "malignant", "b.png": "benign"}
    assert "row 2" in refusal(home, text, label_map=save(home / "map.csv", "0,M\n0,B"))


def test_a_label_map_may_have_its_columns_either_way_round(home):
    label_map = save(home / "map.xlsx", [["Label", "Histology"], ["Malignant", "IDC"]])
    assert labels(table(home, "image,label\na.png,idc", label_map=label_map)) == {
        "a.png": "malignant"
    }


def test_digits_and_answers_follow_the_heading(home):
    assert labels(table(home, "image,Malignant\na.png,no")) == {"a.png": "benign"}
    assert "--label-map" in refusal(home, "image,Benign\na.png,1", column=["label=Benign"])


def test_columns_can_be_chosen_or_switched_off(home):
    text = "image,Pathology,Diagnosis,Margin\na.png,B,M,clear"
    assert labels(table(home, text, column=["label=diagnosis", "margin="])) == {
        "a.png": "malignant"
    }
    assert "--column names" in refusal(home, "image,label\na.png,B", column=["patient=MRN"])
    with pytest.raises(SonotraceError, match="NAME=HEADING"):
        ReadOptions(column=["Pathology"])


def test_headings_that_mislead_are_findings(home):
    cohort = table(home, "image,label,dataset,site,Shadowing,Age\na.png,B,train,Left UOQ,yes,50")
    assert kinds(cohort) == ["ignored_column"] * 3
    assert (cohort.cases[0].dataset, cohort.cases[0].site) == (str(home), None)


def test_ids_that_could_split_a_patient_are_findings(home):
    cohort = table(home, "image,label,patient\na.png,B,007\nb.png,B,7\nc.png,B,")
    assert [case.patient for case in cohort.cases] == ["007", "7", None]
    assert kinds(cohort) == ["missing_patient", "similar_patients"]


@pytest.mark.parametrize(
    "pattern",
    ["C:\\study\\scans\\{}.png", "/mnt/old/scans/{}.png", "Scans\\{}.PNG", "{}.png", "{}"],
)
def test_paths_from_another_computer(home, pattern):
    cohort = table(home, [["image", "label"], *([pattern.format(name), "B"] for name in "de")])
    assert [case.image for case in cohort.cases] == [home / "scans/d.png", home / "scans/e.png"]


def test_a_missing_image_is_kept_and_not_taken_for_another(home):
    cohort = table(home, "image,label\na.png,B\nd.png,M\n,M")
    assert [case.image for case in cohort.cases] == [home / "a.png", home / "d.png"]
    assert kinds(cohort) == ["empty_image"]
    touch(home, "more/d.png")
    assert "several files" in refusal(home, "image,label\nd.png,M")


def test_a_workbook_with_numbers_merged_cells_and_several_sheets(home):
    rows = [["image", "label", "patient", "fold"], ["a.png", 1, 12, 1.0], ["b.png", 0, None, 1]]
    book = workbook(Notes=[["About"]], Old=rows[:2], New=rows)
    book["New"].merge_cells("C2:C3")
    book.save(home / "t.xlsx")
    with pytest.raises(SonotraceError, match=r'"Old", "New".*--sheet'):
        read(home / "t.xlsx")
    cohort = read(home / "t.xlsx", sheet=["new"])
    assert [(case.label, case.patient, case.fold) for case in cohort.cases] == [
        ("malignant", "12", 1),
        ("benign", "12", 1),
    ]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [("t.csv", "image,label\né,B".encode("cp1252"), "CSV UTF-8"), ("t.xlsx", b"PK", "workbook")],
)
def test_a_file_that_is_no_table(home, name, content, expected):
    (home / name).write_bytes(content)
    with pytest.raises(SonotraceError, match=expected):
        read(home / name)


def test_absurd_sizes_are_refused(home, monkeypatch):
    with (home / "huge.csv").open("wb") as file:
        file.truncate(sheet.MOST_BYTES + 1)
    book = workbook(Cases=[["image", "label"], ["a.png", "B"]])
    book["Cases"]["XFD1048576"] = "x"
    book.save(home / "far.xlsx")
    monkeypatch.setattr(sheet, "MOST_ROWS", 100)
    save(home / "long.csv", "image,label\n" + "a.png,B\n" * 100)
    for name in ("huge.csv", "far.xlsx", "long.csv"):
        with pytest.raises(SonotraceError, match="too large"):
            read(home / name)


def test_a_file_is_counted_once(home):
    (home / "link.png").symlink_to(home / "a.png")
    first = save(home / "one.csv", "image,label\na.png,B\nb.png,B\nc.png,B")
    second = save(home / "two.csv", "image,label,patient\nlink.png,B,p\nb.png,M,q")
    assert kinds(read(first, first)) == []
    cohort = read(first, second)
    assert [(case.image.name, case.patient) for case in cohort.cases] == [
        ("link.png", "p"),
        ("c.png", None),
    ]
    assert kinds(cohort) == ["label_conflict", "missing_patient", "repeated_image"]


def test_a_folder_stands_for_its_only_cohort_table(home, monkeypatch):
    save(home / "one.csv", "image,label\na.png,B")
    save(home / "map.csv", "value,label\nIDC,malignant")
    monkeypatch.chdir(home)
    assert read(Path()).cases[0].image == home / "a.png"
    save(home / "two.csv", "image,label\nb.png,B")
    with pytest.raises(SonotraceError, match=r"one\.csv, two\.csv"):
        read(home)


@pytest.mark.parametrize("born", ["03/02/1961", "1961-02-03", "3 Feb 1961", "19610203"])
@pytest.mark.parametrize("row", ["{0},", "M,{0}"])
def test_a_date_in_the_wrong_column_is_not_quoted(home, born, row):
    message = refusal(home, f"image,label,birads\na.png,{row.format(born)}")
    assert "row 2" in message
    assert "1961" not in message


def test_an_unquoted_delimiter_does_not_shift_a_row(home):
    text = "image,label,report,patient\na.png,M,irregular, spiculated,\nb.png,B,oval,2"
    assert "row 2: 5 cells under 4 headings" in refusal(home, text)
