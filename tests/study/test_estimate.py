import pytest

from sonotrace.study import estimate
from sonotrace.training.batches import Course
from sonotrace.training.recipe import Recipe


def test_a_row_is_not_timed_at_the_locators_pace(paper_study, monkeypatch):
    def a_second_a_view(run):
        recipe = run.variant.recipe
        return Course((), (), (), None, None, recipe, 0), recipe.batch + recipe.wide_batch

    monkeypatch.setattr(estimate, "_time_a_step", a_second_a_view)
    study = paper_study("BUS-BRA", recipe=Recipe(batch=9, wide_batch=7, least_steps=10_000))
    locator, trace = study.schedule.runs[:2]
    seconds = estimate.estimate_seconds([locator, trace], study.store)
    assert [seconds[locator], seconds[trace]] == pytest.approx([160_000, 90_000], rel=0.001)
