import pytest

from sonotrace.errors import SonotraceError
from sonotrace.training.recipe import read_recipe


def test_a_file_changes_only_what_it_names(tmp_path):
    (tmp_path / "r.toml").write_text('base = "paper"\neditor = "gate"\n[losses]\nedit = 0\n')
    recipe = read_recipe(tmp_path / "r.toml", epochs=2)
    assert (recipe.editor, recipe.side, recipe.epochs, recipe.least_steps) == ("gate", 224, 2, 0)
    assert (recipe.losses.edit, recipe.losses.category, recipe.losses.ordinal) == (0, 0, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('editor = "lstm"', "attention, mlp, gate"),
        ("epoch = 3", "epoch: Extra inputs"),
        ("[missing]\nkey = 2", r"missing\.key"),
        ('base = "best"', "default, fast, paper"),
        ("[losses]\ninitial = 0\n[missing]\nkey = 1", "no loss would teach"),
        ("epochs =", "not valid TOML"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, text, message):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(SonotraceError, match=rf"r\.toml.*{message}"):
        read_recipe(tmp_path / "r.toml")


def test_the_path_of_local_weights_is_not_recorded():
    recipe = read_recipe("default", encoder_weights="private/weights.safetensors")
    assert recipe.encoder_weights.name == "weights.safetensors"
    assert "private" not in recipe.model_dump_json()
