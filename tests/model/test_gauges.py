import math

import pytest
import torch

from sonotrace.model.gauges import gauge


def scene(rows=20, columns=30, inside=50, beneath=100):
    """A rectangular mass in even tissue."""
    view, outline = torch.full((63, 63), 100.0), torch.zeros(63, 63)
    across = slice(15, 15 + columns)
    outline[15 : 15 + rows, across] = 1
    view[15 : 15 + rows, across], view[15 + rows :, across] = inside, beneath
    return view, outline


def readings(view, outline):
    values = gauge(view[None, None], outline[None])[0].tolist()
    return dict(zip(("tallness", "shadow", "echo", "fullness"), values, strict=True))


def test_a_rectangle_measures_as_geometry_says():
    assert readings(*scene()) == pytest.approx(
        {
            "tallness": 3 * (math.log(21 / 31) + 0.4),
            "shadow": 0,
            "echo": 3 * (math.log(57.65 / 107.65) + 0.6),
            "fullness": 10 * (600 / (21 * 31) - 0.7),
        },
        abs=0.05,
    )


def test_a_shadow_raises_the_gauge_even_when_quite_black_and_enhancement_lowers_it():
    black, dim, bright = (readings(*scene(beneath=grey))["shadow"] for grey in (0, 60, 160))
    assert black > dim > 1 > -1 > bright


def test_the_black_beyond_a_scan_is_not_tissue():
    view, outline = scene()
    view[:, :12] = view[50:] = 0
    assert readings(view, outline) == pytest.approx(readings(*scene()), abs=0.05)


@pytest.mark.parametrize("chance", [0.0, 1.0])
@pytest.mark.parametrize("grey", [0.0, 255.0])
def test_a_blank_view_or_outline_gives_numbers(grey, chance):
    assert gauge(torch.full((1, 1, 64, 64), grey), torch.full((1, 28, 28), chance)).isfinite().all()
