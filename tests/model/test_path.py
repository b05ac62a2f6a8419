from types import SimpleNamespace

import numpy as np
import pytest
import torch
from scipy import ndimage

from sonotrace.imaging import Box
from sonotrace.imaging import view as plain
from sonotrace.inference.card import Preprocessing
from sonotrace.model import windows
from sonotrace.model.masses import find_masses
from sonotrace.model.path import ImagePath


@pytest.mark.parametrize("shape", [(200, 300), (500, 180), (60, 64)])
@pytest.mark.parametrize("mass", [Box(20, 10, 30, 22), Box(1.5, 2.5, 3, 2), Box(5, 5, 150, 50)])
def test_the_graph_sees_what_training_sees(shape, mass):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).normal(size=shape), 1.5)
    pixels = np.clip(120 + 40 * noise / noise.std(), 0, 255).astype(np.uint8)
    size = windows.size_of(torch.tensor(pixels))
    boxes = [windows.whole_window(size), windows.zoom_windows(torch.tensor([mass]), 1.5, size)]
    expected = [plain.whole_window(pixels), plain.zoom_window(mass, 1.5, pixels)]
    assert torch.cat(boxes).numpy() == pytest.approx(np.array(expected), abs=1e-3)
    views = windows.views(torch.tensor(pixels).float(), torch.cat(boxes), 63)[:, 0].numpy()
    for view, window in zip(views, expected, strict=True):
        assert abs(view - plain.view(pixels, window, 63)).mean() < 1.2


def test_a_small_sure_mass_comes_before_a_wide_doubtful_one():
    chances = torch.zeros(1, 60, 60)
    chances[0, 5:15, 40:52], chances[0, 30:50, 5:30] = 0.99, 0.6
    found = find_masses(chances, 3)
    assert found.confidence.tolist() == pytest.approx([0.99, 0.6, 0])
    boxes = found.boxes(torch.tensor([[100.0, 0, 120, 60]]))
    assert boxes[0].tolist() == pytest.approx([180, 5, 24, 10])


class Darkness(torch.nn.Module):
    """Calls whatever is dark a mass, and the darker the more suspicious."""

    def forward(self, views, wide=False):
        return SimpleNamespace(
            logit=-views[:, 0, 32, 32],
            explanation=None,
            outline=10 * ((views[:, 0] > 15) & (views[:, 0] < 90)).float() - 5,
            ultrasound=torch.tensor([5.0]),
        )


def look(*masses, drawn=(0, 0, 0, 0)):
    pixels = torch.full((240, 240), 150, dtype=torch.uint8)
    for x, y, side, shade in masses:
        pixels[y : y + side, x : x + side] = shade
    path = ImagePath(Darkness(), Preprocessing(side=64, zoom=1.5))
    return {name: value.tolist() for name, value in path(pixels, torch.tensor(drawn)).items()}


LARGE, SMALL_AND_DARK = (30, 40, 70, 60), (160, 150, 40, 30)


def test_of_several_masses_the_most_suspicious_speaks():
    seen = look(LARGE, SMALL_AND_DARK)
    assert (seen["masses"], seen["logit"]) == (2, pytest.approx(-30))
    assert seen["box"] == pytest.approx([160, 150, 40, 40], abs=2)


def test_a_readers_box_is_the_only_mass():
    seen = look(LARGE, SMALL_AND_DARK, drawn=(30, 40, 70, 70))
    assert (seen["masses"], seen["logit"]) == (1, pytest.approx(-60))


def test_plain_tissue_has_no_mass_unless_a_reader_points():
    assert look()["confidence"] < 0.01
    assert look(drawn=(30, 40, 70, 70))["confidence"] == 1
