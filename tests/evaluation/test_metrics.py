from dataclasses import replace

import numpy as np
import pytest
from evaluation.by_hand import SHAPE, model_card, run, scored
from scipy.special import expit
from sklearn import metrics as reference
from sklearn.calibration import calibration_curve

from sonotrace.evaluation.metrics import measure
from sonotrace.evaluation.scored import Run
from sonotrace.inference.card import LearnedConcept


def measured(*cases):
    return measure(Run(cases, {}))


@pytest.fixture(scope="module")
def folds():
    made = run(90, folds=2)
    return made.scored, measure(made)


def truth_and_scores(cases):
    truth = [one.case.label == "malignant" for one in cases]
    scores = [one.answer.probability or one.answer.card.threshold for one in cases]
    return np.array(truth), np.array(scores)


def test_metrics_are_scikit_learns_with_each_folds_threshold_and_unanswered_as_wrong(folds):
    cases, metrics = folds
    truth, scores = truth_and_scores(cases)
    answered = np.array([one.answer.status == "ok" for one in cases])
    called = np.where(answered, scores >= [0.25 + 0.05 * one.fold for one in cases], ~truth)
    expected = {
        "auc": reference.roc_auc_score(truth, scores),
        "accuracy": reference.accuracy_score(truth, called),
        "f1": reference.f1_score(truth, called),
        "sensitivity": reference.recall_score(truth, called),
        "specificity": reference.recall_score(~truth, ~called),
        "ppv": reference.precision_score(truth, called),
        "npv": reference.precision_score(~truth, ~called),
    }
    assert {name: getattr(metrics, name).value for name in expected} == pytest.approx(expected)
    assert metrics.unanswered["malignant"] == (truth & ~answered).sum() > 0
    fold = np.array([one.fold for one in cases])
    aucs = [reference.roc_auc_score(truth[fold == k], scores[fold == k]) for k in (1, 2)]
    assert metrics.auc_fold_mean.value == pytest.approx(np.mean(aucs))
    assert metrics.subgroups["site"]["North"].auc.value == pytest.approx(aucs[0])


def test_calibration_is_scikit_learns(folds):
    cases, metrics = folds
    truth, scores = truth_and_scores([one for one in cases if one.answer.status == "ok"])
    observed, predicted = calibration_curve(truth, scores, n_bins=10, strategy="uniform")
    sizes = np.histogram(scores, 10, (0, 1))[0]
    error = np.average(abs(observed - predicted), weights=sizes[sizes > 0])
    assert metrics.calibration.error.value == pytest.approx(error)
    assert [one.observed.value for one in metrics.calibration.bins] == pytest.approx(observed)
    brier = reference.brier_score_loss(truth, scores)
    assert metrics.calibration.brier.value == pytest.approx(brier)


def test_agreement_is_scikit_learns_overall_and_within_each_diagnosis(folds):
    cases, metrics = folds
    for stratum in ("overall", "benign", "malignant"):
        chosen = [one for one in cases if stratum in ("overall", one.case.label)]
        raised = ["irregular" in one.case.descriptors["shape"].levels for one in chosen]
        readings = [one.answer.concepts.get("shape") for one in chosen]
        initial = reference.roc_auc_score(raised, [r.initial[1] if r else 0.4 for r in readings])
        edited = reference.roc_auc_score(raised, [r.edited[1] if r else 0.4 for r in readings])
        found = getattr(metrics.concepts["shape"], stratum)
        values = found.initial.value, found.edited.value, found.difference.value
        assert values == pytest.approx((initial, edited, edited - initial))


def test_rounding_and_correcting_give_the_classifiers_own_answer(folds):
    cases, metrics = folds
    truth, scores = truth_and_scores(cases)

    def auc_with(level):
        changed = [
            expit(one.answer.logit + shift(one, level)) if one.answer.concepts else score
            for one, score in zip(cases, scores, strict=True)
        ]
        return reference.roc_auc_score(truth, np.round(changed, 9))

    def shift(one, level):
        readings = one.answer.concepts.items()
        return sum(r.concept.weight * (level(one, name) - r.score) for name, r in readings)

    rounded = auc_with(lambda one, name: round(one.answer.concepts[name].score))
    assert metrics.rounded_to_words.auc.b.value == pytest.approx(rounded)
    told = auc_with(lambda one, name: bool(one.case.descriptors[name].levels - {"oval", "absent"}))
    assert metrics.corrections.in_turn[-1].auc.b.value == pytest.approx(told)
    assert metrics.corrections.in_turn[-1].auc.a == metrics.auc


def test_the_first_correction_is_the_one_that_a_reader_is_advised_to_check(folds):
    cases, metrics = folds

    def advised(one):
        name = one.answer.most_worth_checking
        words = {name: next(iter(one.case.descriptors[name].levels))} if name else None
        return replace(one, answer=one.answer.corrected(**words)) if words else one

    expected = reference.roc_auc_score(*truth_and_scores(list(map(advised, cases))))
    assert metrics.corrections.in_turn[0].auc.b.value == pytest.approx(expected)


def test_an_unanswered_image_is_an_error_and_a_normal_one_is_apart():
    metrics = measured(
        *(scored("malignant", probability) for probability in (0.9, None)),
        *(scored("benign", probability) for probability in (0.1, 0.6, None)),
        scored("normal", 0.99),
        scored("normal", None),
    )
    assert metrics.n == 5
    assert (metrics.sensitivity.value, metrics.specificity.value) == pytest.approx((1 / 2, 1 / 3))
    assert metrics.auc.value == pytest.approx((3 + 1 + 0.5) / 6)
    assert metrics.unanswered == {"benign": 1, "malignant": 1, "normal": 1}
    assert metrics.flow.outcomes["normal"]["suspicious"] == 1
    at_one_in_five = next(point for point in metrics.decision_curve if point.risk == 0.2)
    assert at_one_in_five.model.value == pytest.approx((1 - 2 / 4) / 5)
    assert at_one_in_five.biopsy_all == pytest.approx((2 - 3 / 4) / 5)


def test_perfect_folds_keep_their_uncertainty():
    pairs = (("benign", 0.1), ("malignant", 0.9)) * 10
    metrics = measured(*(scored(*pair, fold=fold) for fold in (1, 2) for pair in pairs))
    assert metrics.auc_fold_mean.low < metrics.auc_fold_mean.value == 1


def test_a_patient_is_malignant_if_any_lesion_is_and_cleared_only_if_all_are():
    patients = measured(
        scored("benign", 0.1, patient="1"),
        scored("malignant", 0.8, patient="1"),
        scored("benign", 0.1, patient="2"),
        scored("benign", None, patient="2"),
        scored("benign", 0.2, patient="1", dataset="another"),
    ).per_patient
    counts = patients.true_positives, patients.false_positives, patients.true_negatives
    assert (patients.n, *counts) == (3, 1, 1, 1)


def test_biopsies_avoided_and_cancers_missed():
    cases = [("benign", 0.1, "4A"), ("benign", 0.9, "4"), ("benign", None, "4B")]
    cases += [("benign", 0.9, "3"), ("benign", 0.1, "0"), ("benign", 0.1, None)]
    cases += [("malignant", 0.9, "5"), ("malignant", None, "4B"), ("malignant", 0.9, "6")]
    found = measured(*(scored(label, p, birads=birads) for label, p, birads in cases)).radiologists
    assert (found.biopsies_avoided.n, found.biopsies_avoided.of) == (1, 3)
    assert (found.cancers_missed.n, found.cancers_missed.of) == (1, 2)
    assert (found.biopsies_added.n, found.cancers_found.share) == (1, None)
    assert found.contrast.auc.a.value == pytest.approx((4 + 2 + 0.5 + 0.5) / 8)


def test_folds_may_have_learned_different_concepts_and_levels():
    fewer = LearnedConcept(name="shape", levels=(("oval",), ("irregular",)), weight=1)
    cards = [model_card(concepts=concepts) for concepts in ((SHAPE,), (fewer,), ())]
    metrics = measured(
        *(
            scored(label, 0.4, card=card, fold=fold, said={"shape": shape})
            for fold, card in enumerate(cards)
            for label, shape in (("benign", "round"), ("malignant", "irregular"))
        )
    )
    assert metrics.concepts["shape"].levels_differ
    assert metrics.concepts["shape"].overall.n == 4
    assert metrics.corrections.in_turn[0].n == 3
