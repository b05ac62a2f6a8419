from evaluation.by_hand import scored

from sonotrace.cohort.reading.reader import read_cohort
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.evaluation.flow import flow
from sonotrace.evaluation.scored import Run


def test_rows_that_the_reader_dropped_are_counted(phantoms, tmp_path):
    a, b, c, d = sorted((phantoms / "test" / "images").iterdir())[:4]
    rows = [f"{a},benign", f"{a},benign", f"{b},benign", f"{b},malignant", ",benign"]
    rows += [f"{d},", f"{d},", f"{c},malignant", f"{d},"]
    table = tmp_path / "cases, row 7.csv"
    table.write_text("\n".join(["image,label", *rows]))
    cohort = read_cohort([table], ReadOptions())
    found = flow(Run((scored("benign", 0.1),), {"seen": 1, "other": 0}, cohort.findings))
    assert [(one.n, one.unit) for one in found.not_listed] == [
        (1, "row"),
        (3, "row"),
        (1, "image"),
        (1, "image"),
    ]
    assert (found.listed, found.assessed) == (len(cohort.cases), 1)
    assert [one.reason for one in found.not_assessed] == ["seen"]
