"""Batches that depend only on the seed and the step, so that a run can resume anywhere."""

import math
from collections.abc import Iterable, Sequence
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
from sonotrace.training.augmentation import close_view, varied_brightness, wide_view
from sonotrace.training.recipe import Recipe
from sonotrace.training.teacher import keep_visible
from sonotrace.training.team import team

_DECOY_IMPORTANCE = 0.25


@dataclass(frozen=True)
class Batch:
    """One step's lesson. Views have shape (views, 1, side, side).

    Attributes:
        views: The views to describe.
        targets: What they should give.
        wide: The views of whole scans, if the model learns to locate.
        wide_targets: What those should give.
    """

    views: Tensor
    targets: Targets
    wide: Tensor | None = None
    wide_targets: Targets | None = None

    @property
    def all_views(self) -> Tensor:
        """The views to describe, and then the wide ones."""
        return self.views if self.wide is None else torch.cat([self.views, self.wide])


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

    def batch(self, step: int, device: torch.device) -> Batch:
        """Return a step's views and targets, and seed PyTorch for the whole step."""
        torch.manual_seed(int(self._random(0, step).integers(2**63)))
        turns = range(step * self.recipe.batch, (step + 1) * self.recipe.batch)
        close = self._lesson(self._order[turns], team().share_out(self._close, turns), device)
        if not (self.preprocessing.zoom and self.recipe.wide_batch):
            return Batch(*close)
        turns = range(step * self.recipe.wide_batch, (step + 1) * self.recipe.wide_batch)
        drawn = team().share_out(self._wide, turns)
        return Batch(*close, *self._lesson(self._wide_order[turns], drawn, device, wide=True))

    def _close(self, turn: int) -> Sequence[Grey | None]:
        example = self.examples[self._order[turn]]
        return close_view(example, self.preprocessing, self._random(1, turn))

    def _wide(self, turn: int) -> Sequence[Grey | None]:
        example = self.examples[self._wide_order[turn]]
        return wide_view(example, self.preprocessing.side, self._random(3, turn))

    def _lesson(
        self,
        cases: np.ndarray,
        drawn: Iterable[Sequence[Grey | None]],
        device: torch.device,
        *,
        wide: bool = False,
    ) -> tuple[Tensor, Targets]:
        views, masses = zip(*drawn, strict=True)
        unknown = np.full(views[0].shape, np.nan)
        outlines = np.stack([unknown if mass is None else mass / 255 for mass in masses])
        chosen = torch.from_numpy(cases)
        # With no outline, a close view is a whole scan, and a wide one is not ultrasound.
        shown = torch.tensor([not wide if mass is None else bool(mass.any()) for mass in masses])
        malignant, share = self.malignant[chosen], self.malignant.mean()
        importance = 0.5 / torch.where(malignant == 1, share, 1 - share)
        teacher = self.teacher.select(chosen, shown, device)
        # A view with no mass in it has no descriptors, and is no sign of cancer.
        targets = Targets(
            malignant=(malignant * shown).to(device),
            importance=importance.where(shown, _DECOY_IMPORTANCE).to(device),
            teacher=teacher,
            visible=keep_visible(teacher.speaks, self.concepts, self.recipe.missing),
            outline=torch.from_numpy(outlines).to(device, torch.float32),
            category=self.categories[chosen].where(shown[:, None], math.nan).to(device),
        )
        pixels = torch.from_numpy(np.stack(views))[:, None].to(device, torch.float32)
        return varied_brightness(pixels), targets

    @cached_property
    def _order(self) -> np.ndarray:
        """The case for each turn."""
        return _shuffles(len(self.cases), self.steps * self.recipe.batch, self._random(2, 0))

    @cached_property
    def _wide_order(self) -> np.ndarray:
        """The same for wide views, which need a marked mass."""
        marked = np.flatnonzero([bool(example.box) for example in self.examples])
        turns = self.steps * self.recipe.wide_batch
        return np.asarray(marked[_shuffles(len(marked), turns, self._random(2, 1))])

    def _random(self, stream: int, turn: int) -> np.random.Generator:
        return np.random.default_rng((self.seed, stream, turn))


def unvaried_view(pixels: Grey, mass: Box | None, preprocessing: Preprocessing) -> Grey:
    """Return the view that describes a mass: a close one, or else the whole image."""
    zoom = preprocessing.zoom
    window = zoom_window(mass, zoom, pixels) if mass and zoom else whole_window(pixels)
    return view(pixels, window, preprocessing.side)


def _shuffles(cases: int, turns: int, random: np.random.Generator) -> np.ndarray:
    """Return one shuffled epoch after another."""
    return np.concatenate([random.permutation(cases) for _ in range(math.ceil(turns / cases))])


def _above(category: str | None) -> list[float]:
    ranks = category_ranks(category)
    answers = [{rank > boundary for rank in ranks} for boundary in range(len(CATEGORIES) - 1)]
    return [float(answer.pop()) if len(answer) == 1 else math.nan for answer in answers]
