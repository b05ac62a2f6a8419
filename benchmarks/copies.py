"""Measure how many copies are found, and how many other pairs are taken for copies.

Prints the tables of docs/copies.md. Every image in a further folder counts as a different scan,
and every pair that is found there is listed, to be looked at.
"""

import argparse
import csv
import io
import itertools
import math
import re
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont
from scipy.cluster.hierarchy import DisjointSet

from sonotrace.cohort.copies import Fingerprint, find_copies, fingerprint, has_copy
from sonotrace.imaging.scan import Grey
from sonotrace.imaging.view import working_copy

NOT_A_SCAN = re.compile(r"mask|_tumor|_other|flip")
ALTERED_IMAGES = 200


def jpeg(pixels: Grey) -> Grey:
    """Save at a low quality."""
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=30)
    return np.asarray(Image.open(file))


def cropped(pixels: Grey, left: float, top: float, right: float, bottom: float) -> Grey:
    """Cut the given fractions off."""
    height, width = pixels.shape
    rows = slice(round(top * height), round((1 - bottom) * height))
    return pixels[rows, round(left * width) : round((1 - right) * width)]


def marked(pixels: Grey) -> Grey:
    """Burn in a heading, a box and two lines of large text."""
    image = Image.fromarray(pixels).resize((480, 400))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(22)
    draw.text((8, 8), "GENERAL HOSPITAL  L12-5  MI 0.8", fill=255, font=font)
    draw.text((110, 250), "LEFT BREAST 10:00\n3 CM FN RADIAL", fill=255, font=font)
    draw.rectangle((140, 80, 340, 220), outline=255, width=2)
    return np.asarray(image)


def on_screen(pixels: Grey) -> Grey:
    """Surround with a scanner's settings."""
    image = Image.new("L", (512, 400))
    image.paste(Image.fromarray(pixels).resize((330, 290)), (90, 50))
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    settings = "Frq 12.0\nGn 54\nS/A 3/2\nMap F/0\nD 4.0\nDR 69\nAO% 100\nFR 31\nTIs 0.1\nCHI"
    for x in 12, 435:
        draw.text((x, 60), settings, fill=255, font=font, spacing=14)
    for y in 8, 28, 350, 374:
        draw.text((10, y), settings.replace("\n", " "), fill=255, font=font)
    return np.asarray(image)


ALTERATIONS: dict[str, Callable[[Grey], Grey]] = {
    "JPEG at quality 30": jpeg,
    "Resized to 128 by 128": lambda p: np.asarray(Image.fromarray(p).resize((128, 128))),
    "Gain 1.4, clipped": lambda p: np.clip(p * 1.4, 0, 255).astype(np.uint8),
    "Gamma 1.5": lambda p: (255 * (p / 255) ** 1.5).astype(np.uint8),
    "Mirrored": np.fliplr,
    "Turned by 3 degrees": lambda p: np.asarray(Image.fromarray(p).rotate(3)),
    "Large text and a box": marked,
    "10% cut from every side": lambda p: cropped(p, 0.1, 0.1, 0.1, 0.1),
    "20% cut from every side": lambda p: cropped(p, 0.2, 0.2, 0.2, 0.2),
    "30% cut from the bottom": lambda p: cropped(p, 0, 0, 0, 0.3),
    "50% cut from the right": lambda p: cropped(p, 0, 0, 0.5, 0),
    "Inside a scanner's screen": on_screen,
}
OVERLAYS: dict[str, Callable[[Grey], Grey]] = {
    "Large text and a box": marked,
    "A scanner's screen": on_screen,
    "Both": lambda p: on_screen(marked(p)),
}


def scans_in(folder: Path) -> list[Path]:
    """List a public data set's images, without its masks."""
    return [path for path in sorted(folder.rglob("*.png")) if not NOT_A_SCAN.search(path.name)]


def read(path: Path) -> Grey:
    """Read the whole picture, since shared text and frames are part of the test."""
    with Image.open(path) as image:
        return working_copy(np.asarray(image.convert("L")))


def published_groups(listing: Path, busi: list[Path]) -> list[list[int]]:
    """Return the rows of BUSI's list that name several images, as positions in `busi`."""
    position = {path.stem: i for i, path in enumerate(busi)}
    with listing.open(encoding="utf-8-sig", newline="") as file:
        rows = [
            row["Filename"].strip("{}").split("&") for row in csv.DictReader(file, delimiter=";")
        ]
    return [[position[name] for name in row] for row in rows if len(row) > 1]


def report_recall(groups: list[list[int]], pairs: list[tuple[int, int]], paths: list[Path]) -> None:
    """Print how many groups have all their images joined."""
    joined = DisjointSet(range(len(paths)))
    for pair in pairs:
        joined.merge(*pair)
    missed = [group for group in groups if len({joined[i] for i in group}) > 1]
    print("| BUSI's groups | Listed | Found whole |\n|---|---|---|")
    for name, part in ("Tuning half", groups[::2]), ("Other half", groups[1::2]), ("All", groups):
        found = sum(group not in missed for group in part)
        print(f"| {name} | {len(part)} | {found} ({found / len(part):.1%}) |")
    print()
    for group in missed:
        print("Not whole:", ", ".join(paths[i].stem for i in group))


def report_unlisted(
    unlisted: list[tuple[int, int]], paths: list[Path], sources: list[Path]
) -> None:
    """Print the pairs that the list does not have, by data set."""
    print("\n| Data | Images | Unlisted pairs |\n|---|---|---|")
    for source in dict.fromkeys(sources):
        inside = sum(sources[i] == sources[j] == source for i, j in unlisted)
        print(f"| {source.name} | {sources.count(source)} | {inside} |")
    across = sum(sources[i] != sources[j] for i, j in unlisted)
    print(f"| Across sets | {len(paths)} | {across} |\n")
    for i, j in unlisted:
        print(f"Unlisted: {paths[i].stem}, {paths[j].stem}")


def report_alterations(distinct: list[Path], known: list[Fingerprint]) -> None:
    """Print how many altered copies are found, and how many pairs a shared overlay makes."""
    chosen = np.linspace(0, len(distinct) - 1, min(ALTERED_IMAGES, len(distinct)), dtype=int)
    images = [read(distinct[i]) for i in chosen]
    print(f"\n| Copy | Found, of {len(images)} |\n|---|---|")
    for name, alter in ALTERATIONS.items():
        print(f"| {name} | {sum(has_copy([fingerprint(alter(p)) for p in images], known))} |")
    print(f"\n| Shared overlay | False pairs, of {math.comb(len(images), 2):,} |\n|---|---|")
    for name, overlay in OVERLAYS.items():
        print(f"| {name} | {len(find_copies([fingerprint(overlay(p)) for p in images]))} |")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("busi", type=Path, help="BUSI's folder")
    parser.add_argument("listing", type=Path, help="dataset_comment_list.csv")
    parser.add_argument("others", type=Path, nargs="*", help="folders of other data sets")
    arguments = parser.parse_args()

    sets = {folder: scans_in(folder) for folder in [arguments.busi, *arguments.others]}
    paths = [path for scans in sets.values() for path in scans]
    sources = [folder for folder, scans in sets.items() for _ in scans]
    groups = published_groups(arguments.listing, sets[arguments.busi])
    fingerprints = [fingerprint(read(path)) for path in paths]
    pairs = find_copies(fingerprints)

    listed = {pair for group in groups for pair in itertools.combinations(sorted(group), 2)}
    report_recall(groups, pairs, paths)
    report_unlisted([pair for pair in pairs if pair not in listed], paths, sources)
    repeats = {j for _, j in listed.union(pairs)}
    report_alterations([path for i, path in enumerate(paths) if i not in repeats], fingerprints)


if __name__ == "__main__":
    main()
