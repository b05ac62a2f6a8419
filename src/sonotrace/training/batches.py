"""Batches that depend only on the seed and the step, so that a run can resume anywhere."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from sonotrace.cohort.case import Case, Label
from sonotrace.cohort.loading import Example
from sonotrace.imaging import Box, Grey
from sonotrace.imaging.view import view, whole_window, zoom_window
from sonotrace.inference.card import LearnedConcept, Preprocessing
from sonotrace.lexicon import CATEGORIES, category_ranks
from sonotrace.model.targets import Targets, Teacher
from sonotrace.parallel import in_parallel
from sonotrace.training.augmentation import varied_brightness, varied_view
from sonotrace.training.recipe import Recipe
from sonotrace.training.teacher import keep_visible


@dataclass(frozen=True)
class Course:
    """All that the weights learn from. Cases with and without a teacher share batches."""

    cases: Sequence[Case]
    examples: Sequence[Example]
    concepts: tuple[LearnedConcept, ...]
    teacher: Teacher
    preprocessing: Preprocessing
    recipe: Recipe
    seed: int

    @property
    def steps(self) -> int:
        planned = math.ceil(self.recipe.epochs * len(self.cases) / self.recipe.batch)
        return max(planned, self.recipe.least_steps)

    @cached_property
    def malignant(self) -> Tensor:
        """Shape (cases,)."""
        return torch.tensor([case.label is Label.MALIGNANT for case in self.cases]).float()

    @cached_property
    def categories(self) -> Tensor:
        """Shape (cases, categories - 1): see `Targets.category`."""
        return torch.tensor([_above(case.birads) for case in self.cases])

    def batch(self, step: int, device: torch.device) -> tuple[Tensor, Targets]:
        """Return views, shape (batch, 1, side, side), and seed PyTorch for the whole step."""
        torch.manual_seed(int(self._random(0, step).integers(2**63)))
        turns = range(step * self.recipe.batch, (step + 1) * self.recipe.batch)
        chosen = torch.from_numpy(self._order[turns])

        def draw(turn: int) -> tuple[Grey, Grey | None]:
            example = self.examples[self._order[turn]]
            return varied_view(example, self.preprocessing, self._random(1, turn))

        views, masses = zip(*in_parallel(draw, turns), strict=True)
        unknown = np.full(views[0].shape, np.nan)
        outlines = np.stack([unknown if mass is None else mass / 255 for mass in masses])
        malignant, share = self.malignant[chosen], self.malignant.mean()
        # A view with no mass in it teaches the locator alone.
        shown = torch.tensor([mass is None or bool(mass.any()) for mass in masses])
        teacher = self.teacher.select(chosen, shown, device)
        targets = Targets(
            malignant=malignant.to(device),
            importance=(0.5 * shown / torch.where(malignant == 1, share, 1 - share)).to(device),
            teacher=teacher,
            visible=keep_visible(teacher.speaks, self.concepts, self.recipe.missing),
            outline=torch.from_numpy(outlines).to(device, torch.float32),
            category=self.categories[chosen].where(shown[:, None], math.nan).to(device),
        )
        pixels = torch.from_numpy(np.stack(views))[:, None].to(device, torch.float32)
        return varied_brightness(pixels), targets

    @cached_property
    def _order(self) -> np.ndarray:
        """The case for each turn: one shuffled epoch after another."""
        epochs = math.ceil(self.steps * self.recipe.batch / len(self.cases))
        random = self._random(2, 0)
        return np.concatenate([random.permutation(len(self.cases)) for _ in range(epochs)])

    def _random(self, stream: int, turn: int) -> np.random.Generator:
        return np.random.default_rng((self.seed, stream, turn))


def unvaried_view(pixels: Grey, mass: Box | None, preprocessing: Preprocessing) -> Grey:
    """Return the view that describes a mass: a close one, or else the whole image."""
    zoom = preprocessing.zoom
    window = zoom_window(mass, zoom, pixels) if mass and zoom else whole_window(pixels)
    return view(pixels, window, preprocessing.side)


def _above(category: str | None) -> list[float]:
    ranks = category_ranks(category)
    answers = [{rank > boundary for rank in ranks} for boundary in range(len(CATEGORIES) - 1)]
    return [float(answer.pop()) if len(answer) == 1 else math.nan for answer in answers]
