"""Runs made by hand, with no network behind them."""

from pathlib import Path

import numpy as np
from scipy.special import expit, logit

from sonotrace.cohort.case import Case, Label
from sonotrace.evaluation.scored import Run, Scored
from sonotrace.inference.assessment import Assessment, ConceptReading, Status
from sonotrace.inference.card import (
    LearnedConcept,
    ModelCard,
    Preprocessing,
    Tally,
    TrainingSummary,
)
from sonotrace.lexicon import CONCEPTS

SHAPE = LearnedConcept(
    name="shape", levels=(("oval", "round", "lobulated"), ("irregular",)), weight=4, typical=0.4
)
HALO = LearnedConcept(name="halo", levels=(("absent",), ("present",)), weight=2, typical=0.4)


def model_card(threshold=0.5, concepts=(SHAPE, HALO), notes=()):
    tally = Tally(patients=30, benign=20, malignant=10)
    return ModelCard(
        id="0123456789abcdef",
        recipe={"name": "default", "encoder": "resnet18", "sensitivity": 0.9},
        preprocessing=Preprocessing(side=64, zoom=1.5),
        concepts=concepts,
        threshold=threshold,
        training=TrainingSummary(
            seed=0, steps=9, held_out_fold=None, weights=tally, calibration=tally, notes=notes
        ),
    )


def scored(label, probability, *, card=None, fold=None, scores=None, said=None, **case):
    """`scores` gives each concept's initial and edited score, and `said` the report's words."""
    card = card or model_card()
    descriptors = {name: CONCEPTS[name].read(word) for name, word in (said or {}).items()}
    case = {"image": Path("scan.png"), "dataset": "set", "origin": "row 2", **case}
    readings = {
        c.name: ConceptReading(c, *((1 - s, s) for s in (scores or {}).get(c.name, (0.5, 0.5))))
        for c in card.concepts
    }
    answer = (
        Assessment(card, Status.NO_MASS, "no mass found; cancer not excluded")
        if probability is None
        else Assessment(card, Status.OK, logit=float(logit(probability)), concepts=readings)
    )
    return Scored(Case(label=Label(label), descriptors=descriptors, **case), answer, fold)


def run(patients, *, noise=1.0, seed=0, folds=0, root=Path("/secret-ward")):
    """Two images of each patient, with reports, categories and sites, and a few unanswered."""
    truths, random = np.random.default_rng(0), np.random.default_rng(seed + 1)
    cards = [model_card(threshold=0.3 + 0.05 * fold) for fold in range(folds or 1)]
    cases = []
    for patient in range(patients):
        malignant = patient % 3 == 0
        signs = (truths.random(2) < (0.8 if malignant else 0.2)).tolist()
        for view in "ab":
            seen = expit(np.array(signs) * 2 - 1 + noise * random.normal(size=(2, 2)))
            probability = expit(4 * seen[1, 0] + 2 * seen[1, 1] - 3.5)
            cases.append(
                scored(
                    "malignant" if malignant else "benign",
                    None if patient % 20 == 1 + (view == "a") * 2 else probability,
                    card=cards[patient % len(cards)],
                    fold=1 + patient % folds if folds else None,
                    scores={"shape": seen[:, 0], "halo": seen[:, 1]},
                    said={"shape": ("oval", "irregular")[signs[0]], "halo": str(signs[1])},
                    image=root / f"MRN{patient:05}{view}.png",
                    dataset=str(root),
                    patient=f"MRN{patient:05}",
                    group=f"g{patient}",
                    site=("North", "South")[patient % 2],
                    birads=("3", "4A", "4C", "5")[sum(signs) + malignant],
                )
            )
    return Run(tuple(cases), {})
