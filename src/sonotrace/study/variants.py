"""The things that the study trains, each derived from one recipe."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from sonotrace.model.methods import find_method, outside_source
from sonotrace.study.code import code_digest
from sonotrace.study.sizes import Size, changed
from sonotrace.training.recipe import RECIPES, MissingRates, Recipe

BASELINES = ("resnet50", "plain", "cbm", "cem", "pcbm", "vlg-cbm", "explicd", "mvp-cbm")
PICTURED = ("vlg-cbm", "explicd", "mvp-cbm", "trace")
# Only some methods' encoders can be narrowed, and no table is about speed.
_FULL_WIDTH = {"attention_share": 1, "mlp_share": 1}


@dataclass(frozen=True, eq=False)
class Variant:
    """A way to train.

    Attributes:
        title: Its name in the list of runs.
        recipe: The recipe.
        code: The digest of the code that trains it.
        taught: The share of training patients who keep their teacher.
        shuffled: Whether images are split at random, so that patients and copies leak.
        only_locates: Whether this is the locator that gives the others their crops.
    """

    title: str
    recipe: Recipe
    code: str
    taught: float = 1
    shuffled: bool = False
    only_locates: bool = False

    @property
    def needs_teacher(self) -> bool:
        """Whether a run with no concepts is a plain encoder that only stands in for this."""
        return find_method(self.recipe.method).taught

    @cached_property
    def key(self) -> str:
        """Equal for the same settings, whatever they are called and whichever table wants them."""
        recipe = self.recipe
        fields = recipe.model_dump_json(exclude={"name"})
        settings = self.code, fields, self.taught, self.shuffled, self.only_locates
        digest = hashlib.sha256(repr(settings).encode() + outside_source(recipe.method))
        if recipe.encoder_weights:
            digest.update(recipe.encoder_weights.read_bytes())
        return digest.hexdigest()


@dataclass(frozen=True)
class Variants:
    """Makes variants of `base`, at a size, for the code whose digest is `code`."""

    base: Recipe
    size: Size
    code: str = field(default_factory=code_digest)

    def method(self, name: str) -> Variant:
        if name == "trace":
            return self.trace()
        recipe = self._row(self.base.for_method(name))
        if name == "pcbm":
            # It learns nothing by gradient but its own locator, which the study does not use.
            recipe = changed(recipe, epochs=1, least_steps=0)
        return Variant(find_method(name).title, recipe, self.code)

    def trace(self, editor: str | None = None, *, full: bool = False, taught: float = 1) -> Variant:
        editor = editor or self.base.editor
        missing = MissingRates(key=0, middle=0, peripheral=0) if full else self.base.missing
        title = f"TRACE, {editor_title(editor)}"
        title += ", Full" * full + f", {taught:.0%} taught" * (taught < 1)
        recipe = self._row(self.base, editor=editor, missing=missing)
        return Variant(title, recipe, self.code, taught)

    def without(self, term: str) -> Variant:
        losses = self.base.losses.model_copy(update={term: 0})
        recipe = self._row(self.base, losses=losses)
        return Variant(f"TRACE without the {term} loss", recipe, self.code)

    def paper(self, *, zoomed: bool) -> Variant:
        shrunk = {name: getattr(self.base, name) for name in ("side", "epochs", "least_steps")}
        recipe = changed(
            RECIPES["paper"], locate=zoomed, **(shrunk if self.size.shrinks_paper else {})
        )
        title = "Paper recipe, zoomed" if zoomed else "Paper recipe, whole image"
        return Variant(title, self._row(recipe), self.code)

    def split(self, *, shuffled: bool) -> Variant:
        """Return TRACE on the whole image, so that no locator has to see across a split."""
        title = "Split at random" if shuffled else "Split by patient and copy"
        return Variant(title, self._row(self.base, locate=False), self.code, shuffled=shuffled)

    def locator(self) -> Variant:
        """Return a plain encoder that sees no descriptor and no category."""
        losses = self.base.losses.model_copy(update={"category": 0})
        recipe = changed(self.base, method="plain", losses=losses, locate=True)
        recipe = changed(recipe, **{**self.size.changes, **self.size.locator_changes})
        return Variant("Locator", recipe, self.code, only_locates=True)

    def _row(self, recipe: Recipe, **changes: object) -> Recipe:
        """Only the locator has wide views. So a row has `batch` views a step, zoomed or not."""
        return changed(recipe, **{**changes, **self.size.changes, **_FULL_WIDTH, "wide_batch": 0})


def editor_title(editor: str) -> str:
    """Spell an editor as the paper does."""
    return "MLP" if editor == "mlp" else editor.capitalize()
