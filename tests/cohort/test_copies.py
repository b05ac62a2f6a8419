import io

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont
from scipy import ndimage
from scipy.cluster.hierarchy import DisjointSet

from sonotrace.cohort.copies import find_copies, fingerprint, has_copy
from sonotrace.cohort.fingerprint import landmarks


def phantom(seed, speckle=0.25, grain=1.5):
    """The same layers and mass every time, under different speckle."""
    y, x = np.mgrid[0:1:200j, 0:1:240j]
    layout = (120 + 35 * np.sin(40 * y + 2 * np.sin(7 * x))) * (1 - y / 2)
    layout[np.hypot((x - 0.5) / 0.2, (y - 0.45) / 0.13) < 1] *= 0.25
    noise = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=x.shape), grain)
    return np.clip(layout * (1 + speckle * noise / noise.std()), 0, 255).astype(np.uint8)


def jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=40)
    return np.asarray(Image.open(file))


def resized(pixels, width, height):
    return np.asarray(Image.fromarray(pixels).resize((width, height)))


def marked(pixels):
    image = Image.fromarray(pixels)
    draw = ImageDraw.Draw(image)
    draw.text((40, 130), "LEFT BREAST 10:00\n3 CM FN", fill=255, font=ImageFont.load_default(13))
    draw.line((70, 90, 170, 90), fill=255)
    return np.asarray(image)


def on_screen(pixels):
    image = Image.new("L", (360, 300))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(13)
    for y in range(0, 300, 18):
        draw.text((0, y), " ".join(f"Gn{y * n % 97} FR" for n in range(1, 9)), fill=255, font=font)
    image.paste(Image.fromarray(pixels), (60, 50))
    return np.asarray(image)


ALTERATIONS = {
    "identical": np.copy,
    "jpeg": jpeg,
    "smaller": lambda p: resized(p, 120, 100),
    "out of proportion": lambda p: resized(p, 224, 400),
    "brighter": lambda p: np.clip(p * 1.3 + 10, 0, 255).astype(np.uint8),
    "gamma": lambda p: (255 * (p / 255) ** 1.6).astype(np.uint8),
    "mirrored": np.fliplr,
    "cropped": lambda p: p[10:-25, 30:-8],
    "marked": marked,
    "several at once": lambda p: jpeg(marked(resized(p[8:, :-20], 260, 230)[:, ::-1])),
}


@pytest.fixture(scope="module")
def known():
    return [fingerprint(phantom(seed)) for seed in range(12)]


@pytest.mark.parametrize("alteration", ALTERATIONS)
def test_a_copy_is_paired_with_its_original_alone(known, alteration):
    copy = fingerprint(ALTERATIONS[alteration](phantom(3)))
    assert find_copies([*known, copy]) == [(3, 12)]
    assert find_copies([copy, *known]) == [(0, 4)]
    assert has_copy([copy, fingerprint(phantom(99))], known) == [True, False]


@pytest.mark.parametrize(("speckle", "grain"), [(0.3, 0.7), (0.05, 1), (0.15, 3)])
def test_one_layout_under_different_speckle_is_not_a_copy(speckle, grain):
    assert find_copies([fingerprint(phantom(seed, speckle, grain)) for seed in range(20)]) == []


@pytest.mark.parametrize("overlay", [marked, on_screen])
def test_shared_lettering_neither_makes_nor_hides_a_copy(overlay):
    images = [overlay(phantom(seed)) for seed in range(20)]
    assert find_copies([fingerprint(p) for p in [*images, jpeg(images[15])]]) == [(15, 20)]


def test_a_group_is_joined_by_the_fewest_pairs():
    symmetric = np.hstack([phantom(0), np.fliplr(phantom(0))])
    group = [fingerprint(p) for p in (symmetric, jpeg(symmetric), symmetric[5:], symmetric)]
    assert find_copies(group) == [(0, 1), (0, 2), (0, 3)]


def test_very_many_copies_are_all_joined(known):
    joined = DisjointSet(range(140))
    for pair in find_copies([known[0]] * 140):
        joined.merge(*pair)
    assert joined.n_subsets == 1


@pytest.mark.parametrize("shape", [(1, 1), (1, 512), (300, 2), (200, 240)])
@pytest.mark.parametrize("level", [0, 90, 255])
def test_a_blank_image_is_a_copy_of_nothing(known, shape, level):
    blank = fingerprint(np.full(shape, level, np.uint8))
    assert blank.shape == known[0].shape
    assert find_copies([blank, known[0], blank]) == []
    assert has_copy([blank, known[0]], [blank]) == [False, False]


def test_identical_images_with_little_in_them_are_copies():
    one, other = np.random.default_rng(0).integers(0, 256, (2, 12, 12), np.uint8)
    assert find_copies([fingerprint(p) for p in (one, other, one)]) == [(0, 2)]


def test_nothing_to_compare(known):
    assert find_copies([]) == find_copies(known[:1]) == has_copy([], known) == []
    assert has_copy(known[:2], []) == [False, False]


def test_fingerprints_are_small_repeatable_and_survive_storage(known, tmp_path):
    assert known[0].dtype == np.uint8
    assert known[0].nbytes <= 2048
    np.testing.assert_array_equal(fingerprint(phantom(0)), known[0])
    np.save(tmp_path / "known.npy", np.stack(known))
    assert has_copy(known[:2], np.load(tmp_path / "known.npy")[1:]) == [False, True]


def test_a_fingerprint_of_another_length_is_refused(known):
    with pytest.raises(ValueError, match="compute this one again"):
        has_copy(known, [known[0][:128]])


def test_mirroring_landmarks_equals_mirroring_the_image():
    predicted = landmarks(fingerprint(phantom(0))).mirrored()
    actual = landmarks(fingerprint(np.fliplr(phantom(0))))
    assert np.isin(predicted.codes, actual.codes).mean() > 0.9
