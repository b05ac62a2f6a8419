import numpy as np
import pytest

from sonotrace.cohort.case import Case, Label
from sonotrace.cohort.loading import Example, LoadedCohort
from sonotrace.imaging import Box
from sonotrace.study.datasets import cast
from sonotrace.study.report import Report
from sonotrace.study.schedule import Schedule
from sonotrace.study.sizes import SIZES
from sonotrace.study.store import Store
from sonotrace.study.tables import lay_out
from sonotrace.study.variants import Variants
from sonotrace.training.recipe import Recipe


@pytest.fixture
def paper_study(tmp_path):
    """Lays out a study on cohorts that have the public sets' names, and no images to train on."""

    def build(*names, size="cpu", recipe=None, patients=60, change=lambda case: case):
        cases = tuple(
            change(Case(tmp_path / f"{name}{n}.png", label, name, str(n), group=f"{name} {n // 2}"))
            for name in names
            for n in range(2 * patients)
            for label in [Label.MALIGNANT if n // 2 % 3 == 0 else Label.BENIGN]
        )
        examples = {
            case: Example(np.frombuffer(case.dataset.encode(), np.uint8)[None], Box(0, 0, 1, 1))
            for case in cases
        }
        roles = cast(LoadedCohort(cases, {}, examples, (), ()))
        make = Variants(recipe or Recipe(), SIZES[size])
        tables = lay_out(make, roles, ())
        schedule, store = Schedule(tables, make, roles), Store(tmp_path / "runs")
        return Report(make, roles, tables, schedule, store, "sonotrace study")

    return build
