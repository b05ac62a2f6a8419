import pytest

from sonotrace.errors import SonotraceError
from sonotrace.model.text import LETTERS, embed
from sonotrace.training.recipe import Recipe, read_recipe


def test_letters_know_spelling():
    lobulated, microlobulated, oval = embed(["lobulated", "microlobulated", "oval"], LETTERS)
    assert lobulated @ lobulated == pytest.approx(1)
    assert lobulated @ microlobulated > 0.5 > lobulated @ oval


@pytest.mark.usefixtures("real_data")
def test_the_default_encoder_knows_meaning():
    dark, black, park = embed(["dark", "black", "park"], Recipe().text_encoder)
    assert dark @ black > dark @ park + 0.2


def test_a_folder_is_found_beside_the_recipe_and_its_path_is_not_recorded(tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "r.toml").write_text('base = "explicd"\ntext_encoder = "words"')
    recipe = read_recipe(tmp_path / "r.toml")
    assert recipe.model_dump(mode="json")["text_encoder"] == "words"
    with pytest.raises(SonotraceError, match=r"words.* could not be loaded.*tokenizer\.json"):
        embed(["oval"], recipe.text_encoder)
