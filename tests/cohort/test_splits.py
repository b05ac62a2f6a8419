import itertools
from collections import Counter
from pathlib import Path

import pytest

from sonotrace.cohort.case import Case, Label
from sonotrace.cohort.splits import (
    assign_folds,
    namesake_findings,
    split_calibration,
    split_fold,
    with_groups,
)
from sonotrace.errors import SonotraceError

NUMBERS = itertools.count()


def case(label=Label.BENIGN, dataset="a", **fields):
    return Case(Path(f"{next(NUMBERS)}.png"), label, dataset, "t.csv, row 2", **fields)


def cohort(benign, malignant, dataset="a"):
    labels = [Label.BENIGN] * benign + [Label.MALIGNANT] * malignant
    return [case(label, dataset) for label in labels]


def test_groups_follow_chains_of_patients_and_copies():
    cases = [
        case(patient="1"),
        case(patient="1", stated_group="x"),
        case(stated_group="x"),
        case(),
        case(),
    ]
    grouped = with_groups([*cases, case(dataset="b", patient="1")], copies=[(2, 3)])
    groups = [case.group for case in grouped]
    assert [groups.index(group) for group in groups] == [0, 0, 0, 0, 4, 5]
    assert [finding.kind for finding in namesake_findings(grouped)] == ["shared_patient_ids"]


def test_tables_grouped_apart_share_a_group_only_for_a_shared_patient():
    first, second = (with_groups([case(patient=p), case(patient="7"), case()], []) for p in "12")
    assert [a.group == b.group for a, b in zip(first, second, strict=True)] == [False, True, False]


def test_drawn_folds_are_stratified():
    folds = assign_folds(with_groups(cohort(35, 15), []))
    sizes = Counter((fold, case.label) for case, fold in folds.items())
    assert sorted(sizes.values()) == [3] * 5 + [7] * 5


def test_a_data_sets_folds_do_not_depend_on_its_company():
    alone = assign_folds(with_groups(cohort(20, 10), []))
    together = assign_folds(with_groups(cohort(7, 7, "b") + cohort(20, 10), []))
    assert list(together.values())[14:] == list(alone.values())


def test_folds_that_cannot_be_used_are_refused():
    with pytest.raises(SonotraceError, match="row 2: the fold is empty"):
        assign_folds(with_groups([case(fold=1), case()], []))
    with pytest.raises(SonotraceError, match=r"no fold 3\. Use one of 1, 2"):
        split_fold(with_groups([case(fold=1), case(fold=2)], []), 3)


@pytest.mark.parametrize(("cancers", "aside"), [(200, 30), (50, 10), (12, 4), (3, 1)])
def test_a_small_cohort_gives_up_a_larger_share_to_calibrate(cancers, aside):
    _, calibration = split_calibration(with_groups(cohort(2 * cancers, cancers), []), 0.15, 0)
    assert Counter(case.label for case in calibration) == {"malignant": aside, "benign": 2 * aside}
