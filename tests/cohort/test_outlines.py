import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from sonotrace.cohort.loading import load_example
from sonotrace.cohort.outlines import measure, measured_descriptors
from sonotrace.cohort.reading.reader import read_cohort
from sonotrace.lexicon import CONCEPTS


def mass(size=400, width=0.2, height=0.1, spikes=0.0, depth=0.35):
    y, x = np.mgrid[:size, :size] / size
    across, down = (x - 0.5) / width, (y - depth) / height
    return np.hypot(across, down) < 1 + spikes * np.cos(7 * np.arctan2(down, across))


def raised(pixels, outline):
    return {name: said.shares[1][1] for name, said in measured_descriptors(pixels, outline).items()}


def test_an_ellipse_measures_as_geometry_says():
    outline = mass()
    found = measure(np.where(outline, 50, 200).astype(np.uint8), outline)
    assert (found.concavity, found.roughness, found.shadow) == pytest.approx((0, 0, 0), abs=0.005)
    assert (found.tallness, found.echo) == pytest.approx((0.5, 0.25), abs=0.02)


def test_a_cyst_and_a_shadowing_star_get_opposite_descriptors():
    cyst, star = mass(), mass(width=0.1, height=0.15, spikes=0.3)
    pixels = np.full((2, 400, 400), 150, np.uint8)
    pixels[0, 140:, 130:270], pixels[1, 140:, 160:240] = 220, 40
    pixels[0][cyst], pixels[1][star] = 5, 80
    assert len(raised(pixels[0], cyst)) == 5
    assert max(raised(pixels[0], cyst).values()) < 0.05
    assert min(raised(pixels[1], star).values()) > 0.95


def test_neither_resolution_nor_a_shaky_hand_passes_for_roughness():
    smooth = mass(spikes=0.15)
    shake = np.random.default_rng(0).integers(-1, 2, 400)
    shaky = np.stack([np.roll(column, by) for column, by in zip(smooth.T, shake, strict=True)]).T
    first, *others = (
        measure(np.full(outline.shape, 100, np.uint8), outline)
        for outline in (smooth, mass(200, spikes=0.15), mass(800, spikes=0.15), shaky)
    )
    for other in others:
        assert other.concavity == pytest.approx(first.concavity, abs=0.01)
        assert other.roughness == pytest.approx(first.roughness, abs=0.01)


def test_what_is_out_of_view_is_not_taught():
    taught = raised(np.full((400, 400), 100, np.uint8), mass(depth=0.95))
    assert "shape" in taught
    assert "posterior_features" not in taught


def test_measurements_agree_with_radiologists(real_data):
    cases = [case for case in read_cohort([real_data / "breast"]).cases if case.masks]
    examples = [load_example(case)[0] for case in cases]
    measured = [raised(example.pixels, example.outline) for example in examples]
    for name in ("shape", "margin", "echo_pattern", "posterior_features"):
        pairs = [
            (CONCEPTS[name].is_raised(case.descriptors[name].levels), found[name])
            for case, found in zip(cases, measured, strict=True)
            if name in found
        ]
        assert roc_auc_score(*zip(*pairs, strict=True)) > 0.78
