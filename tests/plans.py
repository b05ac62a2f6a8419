"""The plan that `sonotrace.train` would make, without training."""

from sonotrace.jobs.intake import take_in
from sonotrace.jobs.start import Start
from sonotrace.training.plan import make_plan


def planned(table, start_from=None, recipe="default", epochs=None):
    start = Start.read(start_from, recipe, epochs, None)
    cohort = take_in(table, None, keep_examples=True)
    return make_plan(cohort, start.recipe, 0, None, start.source(cohort))
