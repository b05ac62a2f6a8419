"""Every choice that training makes, and the named sets of them."""

import tomllib
from os import PathLike
from pathlib import Path
from typing import Any, Self

from pydantic import (
    Field,
    JsonValue,
    ValidationError,
    field_serializer,
    field_validator,
    model_validator,
)

from sonotrace.errors import SonotraceError
from sonotrace.model.editors import EDITORS
from sonotrace.model.methods import METHODS, find_method, method_names, names_a_method
from sonotrace.model.text import LETTERS
from sonotrace.records import Frozen


class LossWeights(Frozen):
    """The weight of each term beside the diagnosis. The last three are not the paper's."""

    initial: float = Field(default=0.7, ge=0)
    edit: float = Field(default=0.7, ge=0)
    consistency: float = Field(default=0.7, ge=0)
    ordinal: float = Field(default=0.7, ge=0)
    outline: float = Field(default=1, gt=0)
    wide: float = Field(default=0.6, ge=0)
    category: float = Field(default=1, ge=0)


class MissingRates(Frozen):
    """How often each step hides a teacher's concept from the editor, by its importance."""

    key: float = Field(default=0.1, ge=0, le=1)
    middle: float = Field(default=0.3, ge=0, le=1)
    peripheral: float = Field(default=0.5, ge=0, le=1)


class Recipe(Frozen):
    """A way to train. docs/training.md explains each field."""

    name: str = "default"
    method: str = "trace"
    editor: str = "attention"
    encoder: str = "vit_small_patch14_dinov2.lvd142m"
    encoder_options: dict[str, JsonValue] = Field(default_factory=dict)
    pretrained: bool = True
    encoder_weights: Path | None = Field(default=None, exclude=True)
    text_encoder: str = "Xenova/all-MiniLM-L6-v2"
    depth: float = Field(default=2 / 3, gt=0, le=1)
    attention_share: float = Field(default=1, gt=0, le=1)
    mlp_share: float = Field(default=1, gt=0, le=1)
    side: int = Field(default=126, ge=32, le=1024)
    locate: bool = True
    zoom: float = Field(default=1.5, ge=1, le=4)
    measure_outlines: bool = True
    losses: LossWeights = LossWeights()
    missing: MissingRates = MissingRates()
    epochs: int = Field(default=8, ge=1)
    least_steps: int = Field(default=300, ge=0)
    batch: int = Field(default=9, ge=2)
    wide_batch: int = Field(default=7, ge=0)
    encoder_rate: float = Field(default=5e-5, ge=0)
    layer_decay: float = Field(default=0.85, gt=0, le=1)
    head_rate: float = Field(default=1e-3, gt=0)
    weight_decay: float = Field(default=0.05, ge=0)
    calibration_share: float = Field(default=0.15, gt=0, le=0.5)
    sensitivity: float = Field(default=0.9, gt=0, lt=1)

    @field_validator("editor")
    @classmethod
    def _known(cls, editor: str) -> str:
        if editor not in EDITORS:
            raise ValueError(f"use one of {', '.join(EDITORS)}")
        return editor

    @field_validator("method")
    @classmethod
    def _named(cls, method: str) -> str:
        if not names_a_method(method):
            raise ValueError(f"use one of {', '.join(method_names())}, or module:Class")
        return method

    @field_serializer("text_encoder", when_used="json")
    def _without_path(self, text_encoder: str) -> str:
        return Path(text_encoder).name if Path(text_encoder).is_dir() else text_encoder

    @model_validator(mode="after")
    def _concepts_are_taught(self) -> Self:
        losses, hidden = self.losses, max(self.missing.model_dump().values())
        edits_taught = losses.edit + losses.consistency + losses.ordinal > 0 and hidden < 1
        if self.method == "trace" and not (losses.initial or edits_taught):
            raise ValueError('no loss would teach the concepts; use method = "plain"')
        return self

    def for_method(self, method: str) -> Self:
        """Return this recipe with another method, and the changes that the method asks for."""
        changes = {"name": method, "method": method, **find_method(method).changes}
        return self.model_validate(dict(self) | changes)


RECIPES = {
    "default": Recipe(),
    "fast": Recipe(name="fast", attention_share=1 / 2, mlp_share=5 / 12),
    "paper": Recipe(
        name="paper",
        encoder="resnet50.a1_in1k",
        side=224,
        locate=False,
        losses=LossWeights(initial=1, edit=1, consistency=1, ordinal=1, category=0),
        epochs=30,
        batch=16,
        encoder_rate=3e-4,
        layer_decay=1,
    ),
    "demo": Recipe(
        name="demo",
        encoder="resnet10t",
        encoder_options={"channels": [24, 32, 64, 96], "output_stride": 16},
        pretrained=False,
        text_encoder=LETTERS,
        side=64,
        epochs=25,
        encoder_rate=4e-3,
        layer_decay=1,
        head_rate=4e-3,
    ),
    **{method: Recipe().for_method(method) for method in METHODS},
}


def read_recipe(
    source: Recipe | str | PathLike[str],
    epochs: int | None = None,
    encoder_weights: str | PathLike[str] | None = None,
    default: Recipe = RECIPES["default"],
) -> Recipe:
    """Return a named recipe, a method's or a TOML file's. `epochs` is followed exactly."""
    recipe = source if isinstance(source, Recipe) else _named_recipe(str(source), default)
    fields = dict(recipe) if recipe else _read_toml(Path(str(source)), default)
    if epochs is not None:
        fields |= {"epochs": epochs, "least_steps": 0}
    if encoder_weights is not None:
        fields["encoder_weights"] = Path(encoder_weights)
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise SonotraceError(
            f"Recipe {fields['name'] if recipe else source}: {'; '.join(faults)}. "
            f"The fields are {', '.join(Recipe.model_fields)}."
        ) from error


def _named_recipe(name: str, default: Recipe) -> Recipe | None:
    if name not in RECIPES and names_a_method(name):
        try:
            return Recipe().for_method(name)
        except ValidationError as error:
            raise SonotraceError(f"{name} asks for changes that no recipe has: {error}") from error
    return default if name == "default" else RECIPES.get(name)


def _read_toml(path: Path, default: Recipe) -> dict[str, Any]:
    remedy = f"Use one of {', '.join(dict.fromkeys([*RECIPES, *method_names()]))}, module:Class"
    if not path.is_file():
        raise SonotraceError(f'There is no recipe "{path}". {remedy}, or a TOML file.')
    try:
        changes = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise SonotraceError(f"{path} is not valid TOML: {error}") from error
    base = str(changes.pop("base", "default"))
    if not (recipe := _named_recipe(base, default)):
        raise SonotraceError(f'{path}: base "{base}" is not a recipe. {remedy}.')
    name = f"{recipe.name}, changed"
    if isinstance(method := changes.get("method"), str) and names_a_method(method):
        recipe = recipe.for_method(method)
    fields = recipe.model_dump() | {"name": name}
    if "epochs" in changes:
        fields["least_steps"] = 0
    if "encoder" in changes:
        fields["encoder_options"] = {}
    if "encoder_weights" in changes:
        changes["encoder_weights"] = path.parent / str(changes["encoder_weights"])
    if (text := changes.get("text_encoder")) and (path.parent / str(text)).is_dir():
        changes["text_encoder"] = str(path.parent / str(text))
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(fields.get(key), dict)
        fields[key] = fields[key] | value if nested else value
    return fields
