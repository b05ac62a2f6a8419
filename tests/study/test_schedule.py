from collections import Counter
from dataclasses import replace

import pytest

from sonotrace.cohort.case import Label
from sonotrace.study.tables import NAMES
from sonotrace.study.variants import BASELINES
from sonotrace.training.recipe import Recipe

ALL = "BUS-BRA", "BUSI", "BrEaST"


def keys(study):
    return {run.key for run in study.schedule.runs}


def test_tables_share_runs(paper_study):
    runs = paper_study(*ALL).schedule.runs
    # The locator, 8 baselines, the direct predictor and 3 editors in 2 modes run on every set.
    everywhere, scarce, losses = 1 + 8 + 1 + 6, 6, 4
    assert Counter(run.data.title for run in runs) == {
        "BUS-BRA": 3 * (everywhere + scarce + losses + 2),
        "BUSI120": 5 * (everywhere + 2),
        "BrEaST": 5 * (everywhere + scarce + losses),
    }
    assert len({run.key for run in runs}) == len(runs)


def test_table_1_comes_first_and_every_locator_before_its_runs(paper_study):
    runs = paper_study(*ALL, size="full").schedule.runs
    first = runs[: 3 * 5 * 10]
    assert {run.variant.recipe.method for run in first} == {"trace", *BASELINES}
    assert {run.seed for run in first} == {0}
    assert {(run.seed, run.variant.recipe.side) for run in runs} == {(0, 224), (1, 224), (2, 224)}
    place = {run: place for place, run in enumerate(runs)}
    assert all(place[run.locator] < place[run] for run in runs if run.locator)


def test_a_table_needs_its_own_runs_and_their_locators_alone(paper_study):
    study = paper_study(*ALL)
    assert tuple(table.name for table in study.tables) == NAMES
    needs = {table.name: study.schedule.needed_by([table]) for table in study.tables}
    assert [run.variant.title for run in needs["zoom"] if run.fold == 1] == [
        *("Locator", "Paper recipe, whole image", "Paper recipe, zoomed")
    ]
    assert [len(needs[name]) for name in ("table1", "table3", "figure3", "split")] == [
        *((3 + 5 + 5) * (1 + 9), 3 * (1 + 3), 3 * (1 + 4), 5 * 2)
    ]
    assert study.schedule.needed_by(study.tables) == study.schedule.runs


def test_one_locator_serves_a_fold_and_has_no_teacher(paper_study):
    runs = [run for run in paper_study(*ALL, size="full").schedule.runs if run.locator]
    assert len({run.locator for run in runs}) == 3 * 5
    for run in runs:
        recipe = run.locator.variant.recipe
        assert (recipe.method, recipe.losses.category) == ("plain", 0)
        assert (run.locator.data, run.locator.fold) == (run.data, run.fold)
        assert run.tests.items() <= run.locator.tests.items()


@pytest.mark.parametrize("size", ["smoke", "cpu", "full"])
def test_only_the_locator_learns_from_wide_views(paper_study, size):
    runs = paper_study(*ALL, size=size).schedule.runs
    wide = {(run.variant.only_locates, run.variant.recipe.wide_batch) for run in runs}
    assert wide == {(True, Recipe().wide_batch), (False, 0)}


def test_only_the_random_split_parts_a_patient(paper_study):
    for run in paper_study(*ALL).schedule.runs:
        learned, test = run.split
        assert set(learned).isdisjoint(test.cases)
        shared = {case.group for case in learned} & {case.group for case in test.cases}
        assert bool(shared) == run.variant.shuffled


def test_a_scan_that_the_source_shares_is_no_zero_shot_test(paper_study):
    def linked(case):
        return replace(case, group="BUS-BRA 0") if case.group == "BrEaST 7" else case

    study = paper_study(*ALL, change=linked)
    assert len(study.schedule.runs[0].tests[study.roles.breast].places) == 118


def test_keys_follow_the_settings_and_the_data_and_nothing_else(paper_study):
    alone = keys(paper_study("BUS-BRA"))
    assert alone < keys(paper_study("Ardakani", *ALL[::-1]))
    assert alone == keys(paper_study("BUS-BRA", recipe=Recipe(name="renamed")))
    moved = paper_study("BUS-BRA", change=lambda case: replace(case, image=case.image / "moved"))
    assert alone == keys(moved)
    assert alone.isdisjoint(keys(paper_study("BUS-BRA", recipe=Recipe(side=112))))
    for edit in ({"label": Label.BENIGN}, {"birads": "5"}, {"group": "another"}):
        edited = paper_study(
            "BUS-BRA",
            change=lambda case, edit=edit: replace(case, **edit) if case.origin == "0" else case,
        )
        assert alone.isdisjoint(keys(edited))


@pytest.mark.parametrize(
    ("names", "source", "tested"),
    [
        (["/data/hospital", "BUS-BRA"], "BUS-BRA", {"BUS-BRA", "hospital"}),
        (["/data/north", "/data/south", "BUS_UC"], "north", {"north", "south", "BUS_UC"}),
        (["BrEaST", "BUS_UC"], "BrEaST", {"BrEaST"}),
    ],
)
def test_each_data_set_gets_its_part(paper_study, names, source, tested):
    runs = paper_study(*names).schedule.runs
    assert {run.data.title for run in runs} == {source}
    assert {data.title for run in runs for data in run.tests} == tested
