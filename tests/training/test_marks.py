import numpy as np
from scipy.ndimage import gaussian_filter

from sonotrace.imaging import Box
from sonotrace.training.marks import without_marks


def test_a_caliper_is_erased_and_the_tissue_round_it_is_kept():
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(120, 160)), 1.5)
    tissue = (80 + 10 * noise / noise.std()).astype(np.uint8)
    marked = tissue.copy()
    marked[50:52, 34:48] = marked[44:58, 40:42] = 250
    clean = without_marks(marked, Box(42, 35, 60, 30))
    assert clean.max() <= tissue.max()
    assert np.array_equal(clean[:, 52:], tissue[:, 52:])
