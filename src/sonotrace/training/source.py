"""A model to start from, and what it makes of a local cohort."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image
from pydantic import ValidationError
from safetensors.torch import load

from sonotrace.cohort.case import Case, Label
from sonotrace.cohort.copies import Fingerprint
from sonotrace.cohort.loading import Example, LoadedCohort
from sonotrace.errors import SonotraceError
from sonotrace.imaging.view import bounds
from sonotrace.inference.card import WEIGHTS, ModelCard
from sonotrace.inference.runtime import Floats, Look, Runtime
from sonotrace.inference.seen import PatientList, read_fingerprints, read_patient_list, seen_cases
from sonotrace.model.narrowing import take_widths
from sonotrace.model.network import Network
from sonotrace.progress import count, log
from sonotrace.training.recipe import Recipe
from sonotrace.training.team import team

_SHAPING = (
    *("method", "editor", "encoder", "encoder_options", "pretrained", "encoder_weights"),
    *("depth", "attention_share", "mlp_share", "side", "locate", "zoom"),
)
_ADAPTED = "adapted"
_SCHEDULE = {"epochs": 4, "least_steps": 100}
_GENTLER = 0.4


@dataclass(frozen=True)
class Source:
    """All that a new model takes from an earlier one, read once, before training.

    Attributes:
        card: The earlier model's.
        adapts: Whether its concepts and classifier are taken, or only its encoder and locator.
        weights: Its safetensors file.
        fingerprints: The images that it has seen.
        patients: Its list of patients.
        seen: The local cases whose image or patient it has seen.
        examples: Each local mass. Where none was marked, the source's outline marks it.
        answers: Its initial concepts for each mass that it could see, shape (concepts, levels).
    """

    card: ModelCard
    adapts: bool
    weights: bytes
    fingerprints: Sequence[Fingerprint]
    patients: PatientList
    seen: frozenset[Case]
    examples: Mapping[Case, Example]
    answers: Mapping[Case, Floats]

    def lend(self, network: Network) -> None:
        """Put the source's weights in a network of its shape."""
        lent = load(self.weights)
        encoder = {name.removeprefix("encoder.backbone."): value for name, value in lent.items()}
        take_widths(network.encoder.backbone, encoder)
        own = network.state_dict()
        try:
            taken = {
                name: lent[name] for name in own if self.adapts or not name.startswith("head.")
            }
            network.load_state_dict(own | taken)
        except (KeyError, RuntimeError) as error:
            raise SonotraceError(
                f"The weights of model {self.card.id} do not fit the network that its recipe "
                "describes. Restore its folder, or train it again."
            ) from error

    def notes(self, cohort: LoadedCohort, cases: Sequence[Case], taught: Set[str]) -> list[str]:
        """Say what came from the source, given the local cases and the concepts that they teach."""
        taken = "was adapted from" if self.adapts else "borrowed the encoder and locator of"
        earlier = count(self.card.training.weights.patients, "patient")
        notes = [f"This model {taken} model {self.card.id}, which learned from {earlier}."]
        if drawn := sum(self.examples[case] is not cohort.examples[case] for case in cases):
            notes.append(
                f"That model outlined the mass in {drawn} of {count(len(cases), 'training image')}"
                ". No concept was measured from those outlines."
            )
        if not self.adapts:
            return notes
        known = {concept.name for concept in self.card.concepts}
        if not self.card.preprocessing.zoom:
            notes.append("Like that model, it reads the whole image.")
        if not known:
            notes.append("Like that model, it is a plain encoder, and shows no concepts.")
        elif lacking := ", ".join(sorted(taught - known)):
            notes.append(f"Left out, because that model never learned them: {lacking}.")
        if held := ", ".join(sorted(known - taught)):
            notes.append(f"Held to that model's answers, for want of a local teacher: {held}.")
        return notes


def consult(folder: Path, cohort: LoadedCohort, *, adapts: bool) -> Source:
    """Read a model, and have it look at each of a cohort's masses."""
    card = ModelCard.read(folder)
    runtime, weights = Runtime(folder, card.id), (folder / WEIGHTS).read_bytes()
    masses = [case for case in cohort.examples if case.label is not Label.NORMAL]

    def look_at(case: Case) -> tuple[Example | None, Floats | None]:
        example = cohort.examples[case]
        look = runtime.look(example.pixels, example.box)
        if look.confidence < card.least_confidence:
            return None, None
        return None if example.box else _outlined(example, look), look.initial

    log.info("Model %s is looking at %s.", card.id, count(len(masses), "image"))
    looks = dict(zip(masses, team().share_out(look_at, masses), strict=True))
    images, patients = seen_cases(folder, card, cohort)
    return Source(
        card=card,
        adapts=adapts,
        weights=weights,
        fingerprints=read_fingerprints(folder),
        patients=read_patient_list(folder, card),
        seen=frozenset(images | patients),
        examples={case: found or cohort.examples[case] for case, (found, _) in looks.items()},
        answers={case: answer for case, (_, answer) in looks.items() if answer is not None},
    )


def adapting_recipe(card: ModelCard) -> Recipe:
    """Return a model's own recipe, with a shorter and gentler schedule."""
    if card.recipe.get("method") not in ("trace", "plain"):
        raise SonotraceError(
            f"Model {card.id} is of the method {card.recipe.get('method')}. Give --start-from a "
            "model of the method trace or plain."
        )
    try:
        recipe = Recipe.model_validate(card.recipe)
    except ValidationError as error:
        raise SonotraceError(
            f"The recipe of model {card.id} is damaged. Restore its folder, or train it again."
        ) from error
    if recipe.name.startswith(_ADAPTED):
        return recipe
    rates = {rate: _GENTLER * getattr(recipe, rate) for rate in ("encoder_rate", "head_rate")}
    return recipe.model_copy(update={"name": _ADAPTED, **_SCHEDULE, **rates})


def misfits(recipe: Recipe, card: ModelCard) -> list[str]:
    """Return the settings by which a recipe's network would differ from a model's."""
    return [name for name in _SHAPING if getattr(recipe, name) != card.recipe.get(name)]


def _outlined(example: Example, look: Look) -> Example | None:
    """Return the example with the look's map of the mass, at half its height, as its outline."""
    if look.outline is None or look.window is None:
        return None
    x, y, width, height = look.window.tolist()
    across, down = look.outline.shape[1] / width, look.outline.shape[0] / height
    chances = Image.fromarray(look.outline).transform(
        example.pixels.shape[::-1],
        Image.Transform.AFFINE,
        (across, 0, -x * across, 0, down, -y * down),
        Image.Resampling.BILINEAR,
    )
    mass = np.asarray(chances) > look.outline.max() / 2
    return Example(example.pixels, bounds(mass), np.packbits(mass)) if mass.any() else None
