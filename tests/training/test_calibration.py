import numpy as np
import pytest
from evaluation.by_hand import model_card, scored
from scipy import stats
from scipy.special import expit
from sklearn.linear_model import LogisticRegression

from sonotrace.errors import SonotraceError
from sonotrace.training.calibration import (
    Assurance,
    calibrated,
    fit_calibration,
    misses_allowed,
    recalibrated,
)


def site(cancers, benign=(0.05, 0.1, 0.15, 0.2, 0.3, 0.6), images=1):
    cases = [("malignant", p) for p in cancers] + [("benign", p) for p in benign]
    made = [scored(*case, group=f"g{n}") for n, case in enumerate(cases) for _ in range(images)]
    return {one.case: one.answer for one in made}


def test_platt_scaling_is_logistic_regression_on_many_cases():
    random = np.random.default_rng(0)
    logits = 2 * random.normal(size=5000)
    malignant = random.random(5000) < expit(0.6 * logits - 1)
    line = fit_calibration(logits, malignant)
    fitted = LogisticRegression(alpha=1e-6).fit(logits[:, None], malignant)
    expected = fitted.coef_.item(), fitted.intercept_.item()
    assert (line.slope, line.intercept) == pytest.approx(expected, abs=0.01)


def test_misses_allowed_for_ninety_percent():
    assert [misses_allowed(cancers, 0.9) for cancers in (8, 9, 18, 19, 99)] == [-1, 0, 0, 1, 9]


def test_the_assurance_is_what_repeated_calibrations_give():
    thresholds = np.sort(np.random.default_rng(0).normal(size=(20000, 30)))[:, 2]
    sensitivities, assurance = stats.norm.sf(thresholds), Assurance(cancers=30, rank=3)
    assert assurance.expected == pytest.approx(sensitivities.mean(), abs=2e-3)
    assert assurance.interval == pytest.approx(np.quantile(sensitivities, [0.025, 0.975]), abs=5e-3)


@pytest.mark.parametrize("images", [1, 4])
def test_the_threshold_and_its_assurance_count_patients_not_images(images):
    answers = site(np.linspace(0.3, 0.9, 25), images=images)
    card, assurance = recalibrated(model_card(), answers, 0.9)
    assert assurance == Assurance(cancers=25, rank=2)
    second = list(answers.values())[images]
    assert card.threshold == card.calibration.probability(second.logit)
    assert (card.operating_point.cancers, card.operating_point.missed) == (25 * images, images)


def test_many_images_of_few_cancers_are_refused():
    with pytest.raises(SonotraceError, match="too few cancers"):
        recalibrated(model_card(), site([0.8] * 9, images=10), 0.9)
    with pytest.raises(SonotraceError, match="at least 19 patients"):
        recalibrated(model_card(), site([0.8] * 18), 0.95)


def test_unanswered_cancers_lower_the_promise():
    card, assurance = recalibrated(model_card(), site([None] * 3 + [0.8] * 16), 0.9)
    assert assurance.expected == pytest.approx(0.8)
    assert card.operating_point.missed == 3
    assert "cannot promise 90%" in card.training.notes[-1]


def test_a_model_that_ranks_local_cases_backwards_is_refused():
    with pytest.raises(SonotraceError, match="no better than chance"):
        recalibrated(model_card(), site([0.01] * 12), 0.9)


@pytest.mark.parametrize("images", [1, 3])
def test_more_images_of_the_same_patients_do_not_move_a_new_models_threshold(images):
    card = calibrated(model_card(), site([0.6 + n / 100 for n in range(20)], images=images), 0.9)
    assert card.operating_point.missed == images
    few = calibrated(model_card(), site([0.7] * 5, images=images), 0.9)
    assert "too few to promise" in few.training.notes[0]


def test_a_threshold_from_few_cancers_says_how_unsure_it_is():
    (note,) = calibrated(model_card(), site([0.7] * 10), 0.9).training.notes
    assert f"91% (95% interval {0.025 ** (1 / 10):.1%} to" in note
    assert not calibrated(model_card(), site([0.7] * 50), 0.9).training.notes


def test_notes_about_a_replaced_threshold_go_and_the_others_stay():
    few = site([0.7, 0.8])
    trained = calibrated(model_card(notes=("Kept.",)), few, 0.9)
    assert "too few to promise" in trained.training.notes[1]
    once, _ = recalibrated(trained, site([0.8] * 12), 0.9)
    twice, _ = recalibrated(once, site([0.8] * 15), 0.9)
    assert len(twice.training.notes) == 2
    assert twice.training.notes[0] == "Kept."
    assert "15 local patients" in twice.training.notes[1]
    assert [tally.malignant for tally in twice.local] == [12, 15]
    assert twice.training.calibration == trained.training.calibration
