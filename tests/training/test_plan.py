import numpy as np
import pytest
import torch
from PIL import Image
from plans import planned
from tables import phantom_rows, write_table

from sonotrace.cohort.loading import Example
from sonotrace.errors import SonotraceError
from sonotrace.imaging.view import bounds
from sonotrace.inference.card import Preprocessing
from sonotrace.jobs.intake import take_in
from sonotrace.training.augmentation import close_view, wide_view


@pytest.fixture
def rows(phantoms):
    return phantom_rows(phantoms / "train")


def plan_for(*tables, recipe="demo"):
    return planned(tables, recipe=recipe)


def test_a_report_wins_over_the_outline_which_fills_its_gaps(rows, tmp_path):
    # The column calls each mass what it most likely is not.
    for row in rows[:60]:
        row["shape"] = "oval" if row["label"] == "malignant" else "irregular"
    course = plan_for(write_table(tmp_path / "t.csv", rows, without=["report"])).course

    shape = course.concepts[0]
    irregular = course.teacher.target(torch.full((1, 1, 1), 0.5))[:, 0, -1]
    reported = torch.tensor(["shape" in case.descriptors for case in course.cases])
    assert (shape.reported, shape.measured) == (reported.sum(), (~reported).sum())
    assert torch.equal(irregular[reported], 1 - course.malignant[reported])
    assert np.corrcoef(irregular[~reported], course.malignant[~reported])[0, 1] > 0.4


def test_reports_without_outlines_teach_concepts_on_the_whole_image(rows, tmp_path):
    plan = plan_for(write_table(tmp_path / "t.csv", rows, without=["mask"]))
    assert plan.course.preprocessing.zoom is None
    assert any("whole image" in note for note in plan.notes)
    targets = plan.course.batch(0, torch.device("cpu")).targets
    assert set(targets.teacher.speaks[:, 0].tolist()) == {True, False}


def test_a_box_teaches_where_the_mass_is_but_is_never_measured(rows, tmp_path):
    boxed = [row | {"box": "60 50 100 80"} for row in rows]
    course = plan_for(write_table(tmp_path / "t.csv", boxed, without=["mask", "report"])).course
    assert (course.preprocessing.zoom, course.concepts) == (1.5, ())


def test_outlines_on_one_class_alone_do_not_make_the_model_zoom(rows, tmp_path):
    rows = [row | {"mask": ""} if row["label"] == "benign" else row for row in rows]
    assert plan_for(write_table(tmp_path / "t.csv", rows)).course.preprocessing.zoom is None


def test_a_speck_in_a_mask_does_not_move_the_zoom(rows, tmp_path):
    mask = Image.open(rows[0]["mask"])
    left, top, right, bottom = mask.getbbox()
    mask.paste(1, (2, 2, 5, 5))
    mask.save(tmp_path / "speck.png")
    table = write_table(tmp_path / "t.csv", [rows[0] | {"mask": "speck.png"}])
    (example,) = take_in(table, None, keep_examples=True).examples.values()
    assert example.box == (left, top, right - left, bottom - top)


def test_the_paper_recipe_reads_the_whole_image_even_with_outlines(phantoms):
    course = plan_for(phantoms / "train", recipe="paper").course
    assert course.preprocessing == Preprocessing(side=224, zoom=None)
    assert course.concepts


def test_data_sets_train_together_and_do_not_share_patient_ids(rows, tmp_path):
    tables = [
        write_table(
            tmp_path / name / "t.csv",
            [row | {"patient": n} for n, row in enumerate(part)],
            without=["dataset"],
        )
        for name, part in (("a", rows[:30]), ("b", rows[30:60]))
    ]
    assert len({case.group for case in plan_for(*tables).seen}) == 60


def test_the_classes_weigh_the_same(phantoms):
    course = plan_for(phantoms / "train").course
    batches = [course.batch(step, torch.device("cpu")).targets for step in range(20)]
    malignant = sum((batch.importance * batch.malignant).sum() for batch in batches)
    assert course.malignant.mean() == pytest.approx(0.4, abs=0.02)
    assert malignant / sum(batch.importance.sum() for batch in batches) == pytest.approx(0.5, 0.1)


def test_a_view_without_the_mass_has_no_descriptors_and_is_no_cancer(phantoms):
    course = plan_for(phantoms / "train").course
    batches = [course.batch(step, torch.device("cpu")).targets for step in range(20)]
    empty = [(b, row) for b in batches for row, mass in enumerate(b.outline) if not mass.any()]
    assert 2 < len(empty) < 40
    for batch, row in empty:
        assert batch.malignant[row] == 0
        assert not batch.teacher.speaks[row].any()
        assert batch.category[row].isnan().all()


def test_a_picture_that_is_not_ultrasound_teaches_no_cancer(phantoms):
    course = plan_for(phantoms / "train").course
    batches = [course.batch(step, torch.device("cpu")).wide_targets for step in range(30)]
    pictures = [
        (b, row) for b in batches for row, mass in enumerate(b.outline) if mass.isnan().all()
    ]
    assert len(pictures) > 2
    for batch, row in pictures:
        assert not (batch.malignant[row])
        assert not (batch.teacher.speaks[row].any())


def test_too_few_cancers_are_refused(rows, tmp_path):
    few = [row for row in rows if row["label"] == "benign"] + rows[:1]
    with pytest.raises(SonotraceError, match="at least 3 malignant patients"):
        plan_for(write_table(tmp_path / "t.csv", few))


def test_every_view_keeps_the_mass_on_its_outline_and_the_shadow_below():
    pixels = np.full((200, 260), 120, np.uint8)
    pixels[60:100, 40:100], pixels[100:, 40:100] = 250, 40
    example = Example(pixels, bounds(pixels == 250), np.packbits(pixels == 250))
    for seed in range(200):
        random = np.random.default_rng(seed)
        close = close_view(example, Preprocessing(side=96, zoom=1.5), random)
        view, mass = close if seed % 2 else wide_view(example, 96, random)
        if mass is None:
            continue
        if not mass.any():
            assert np.mean(view == 250) < 0.02
            continue
        assert view[mass > 250].mean() > 230
        shadow = np.argwhere(view == 40)
        assert not len(shadow) or np.median(shadow[:, 0]) > np.argwhere(mass > 127)[:, 0].mean()
