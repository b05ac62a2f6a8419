import numpy as np
import pytest
from imaging.synthetic import rgb, save, tissue
from scipy.ndimage import gaussian_filter

from sonotrace.imaging import UnreadableError, read_mask

SIZE = 200, 160
Y, X = np.ogrid[:160, :200]
MASS, OTHER = np.hypot(X - 60, Y - 60) < 30, np.hypot(X - 150, Y - 100) < 20
ONES = MASS.astype(np.uint8)
FULL = ONES * 255


@pytest.mark.parametrize(
    "pixels",
    [
        MASS,
        ONES,
        FULL,
        ONES.astype(np.uint16),
        ONES.astype(np.uint16) * 65535,
        np.dstack([0 * FULL, 0 * FULL, FULL]),
        np.dstack([ONES * 128, 0 * FULL, 0 * FULL]),
        np.dstack([rgb(FULL), FULL]),
        np.dstack([rgb(0 * FULL), FULL]),
        np.dstack([rgb(0 * FULL + 255), FULL // 3]),
        np.dstack([rgb(FULL), 0 * FULL + 255]),
        np.dstack([rgb(FULL), np.broadcast_to(X > 5, MASS.shape).astype(np.uint8) * 255]),
    ],
)
def test_every_drawing_gives_the_same_outline(tmp_path, pixels):
    np.testing.assert_array_equal(read_mask([save(tmp_path / "a.png", pixels)], SIZE), MASS)


def test_soft_edges_are_cut_half_way(tmp_path):
    soft = gaussian_filter(FULL, 1.5)
    np.testing.assert_array_equal(read_mask([save(tmp_path / "a.png", soft)], SIZE), soft > 127)
    assert (read_mask([save(tmp_path / "a.jpg", FULL)], SIZE) != MASS).sum() < 10


@pytest.mark.parametrize(("first", "second"), [(1, 2), (255, 76)])
def test_masses_are_joined_within_and_across_files(tmp_path, first, second):
    a, b = ONES * first, OTHER.astype(np.uint8) * second
    apart = [save(tmp_path / "a.png", a), save(tmp_path / "b.png", b)]
    for paths in (apart, [save(tmp_path / "both.png", a + b)]):
        np.testing.assert_array_equal(read_mask(paths, SIZE), MASS | OTHER)


def test_a_mask_may_be_empty(tmp_path):
    for paths in ([], [save(tmp_path / "a.png", 0 * FULL)]):
        np.testing.assert_array_equal(read_mask(paths, SIZE), np.zeros((160, 200)))


@pytest.mark.parametrize(
    ("pixels", "reason"),
    [(FULL[::2, ::2], "100x80 .* 200x160"), (~FULL, "background"), (tissue(), "picture")],
)
def test_a_doubtful_mask_is_refused(tmp_path, pixels, reason):
    with pytest.raises(UnreadableError, match=reason):
        read_mask([save(tmp_path / "a.png", pixels)], SIZE)
