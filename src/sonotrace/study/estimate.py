"""How long runs will take, from a few timed steps on this machine."""

import logging
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.case import Label
from sonotrace.cohort.splits import split_calibration
from sonotrace.model.methods import find_method
from sonotrace.model.text import LETTERS
from sonotrace.progress import log
from sonotrace.study.schedule import Run
from sonotrace.study.sizes import changed
from sonotrace.study.store import Store
from sonotrace.training.batches import Course
from sonotrace.training.fit import build_network
from sonotrace.training.loop import run_course
from sonotrace.training.plan import make_plan

_TIMED_STEPS = 4
_CASES_PER_LABEL = 40
# Reading a view is a forward pass, about a third of learning from one.
_READING = 1 / 3
_SETS_THE_PACE = {"encoder", "encoder_options", "depth", "side", "locate", "batch", "wide_batch"}


def estimate_seconds(runs: Sequence[Run], store: Store) -> dict[Run, float]:
    """Return the time that each run still needs. Nothing is downloaded or kept."""
    timed: dict[tuple[str, bool], tuple[Course, float]] = {}
    seconds = dict.fromkeys(runs, 0.0)
    for run in filter(store.pending, runs):
        recipe = run.variant.recipe
        kind = recipe.model_dump_json(include=_SETS_THE_PACE), find_method(recipe.method).frozen
        if kind not in timed:
            timed[kind] = _time_a_step(run)
        course, pace = timed[kind]
        cases, aside = split_calibration(run.split[0], recipe.calibration_share, run.seed)
        steps = replace(course, cases=cases, recipe=recipe).steps
        read = len(aside) + sum(len(test.places) for test in store.pending(run))
        looks = 2 if run.variant.only_locates else 1
        read_steps = _READING * looks * read / (recipe.batch + recipe.wide_batch)
        seconds[run] = pace * (read_steps + (0 if store.model(run).exists() else steps))
    return seconds


def _time_a_step(run: Run) -> tuple[Course, float]:
    few = [
        case
        for label in (Label.BENIGN, Label.MALIGNANT)
        for case in [case for case in run.split[0] if case.label is label][:_CASES_PER_LABEL]
    ]
    recipe = changed(
        run.variant.recipe, pretrained=False, encoder_weights=None, text_encoder=LETTERS
    )
    course = make_plan(replace(run.data.cohort, cases=tuple(few)), recipe, 0, None).course
    network, level = build_network(course), log.level
    log.setLevel(logging.WARNING)
    try:
        # The first step is slow, and is not counted.
        for steps in (1, _TIMED_STEPS):
            brief = recipe.model_copy(update={"epochs": 0, "least_steps": steps})
            with tempfile.TemporaryDirectory() as folder:
                started = time.perf_counter()
                run_course(network, replace(course, recipe=brief), Path(folder, "checkpoint"))
                pace = (time.perf_counter() - started) / steps
    finally:
        log.setLevel(level)
    return course, pace
