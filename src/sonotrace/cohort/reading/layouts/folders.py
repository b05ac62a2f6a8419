"""A folder for each label, perhaps with a folder for each patient, and masks nearby."""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.case import Case, Finding, Label
from sonotrace.cohort.reading.export import survey
from sonotrace.cohort.reading.identity import tags_of
from sonotrace.cohort.reading.layouts.layout import Layout, subfolders
from sonotrace.cohort.reading.listing import Listing
from sonotrace.cohort.tables.files import MASK_FOLDER
from sonotrace.cohort.tables.sheet import tables_in
from sonotrace.errors import SonotraceError
from sonotrace.imaging import find_images
from sonotrace.progress import count

_LABELS = {label.value: label for label in Label}
_IMAGE_FOLDER = re.compile(r"images?|imgs?|scans?|dicoms?|png|jpe?g|originals?", re.IGNORECASE)
_SPLIT_FOLDER = re.compile(r"train(ing)?|val(id|idation)?|test(ing)?", re.IGNORECASE)
_MASK = re.compile(
    r"^mask(?![a-z])[ _.-]*|[ _.-]*(?<![a-z])(mask([ _-]?\d{1,2})?|seg|segmentation|gt|outline)$",
    re.IGNORECASE,
)
_TUMOUR = re.compile(r"[ _-](tumou?r|other\d*)$", re.IGNORECASE)
_IMAGE = re.compile(r"^(image|img)[ _.-]*|[ _.-]+(image|img)$", re.IGNORECASE)


def label_folders(folder: Path) -> dict[Label, Path]:
    """Return the folders named after a label, in any letter case."""
    named = ((_LABELS.get(sub.name.casefold()), sub) for sub in subfolders(folder))
    return {label: sub for label, sub in named if label}


def is_scan(root: Path, file: Path) -> bool:
    """Tell a scan from a mask, by its name or its folder's."""
    if _MASK.search(file.stem) or any(map(MASK_FOLDER.fullmatch, _between(root, file))):
        return False
    bare = _TUMOUR.sub("", file.stem)
    return bare in {file.stem, ""} or not file.with_stem(bare).exists()


def read_folders(root: Path, dataset: str, wanted: Callable[[Path], bool] | None = None) -> Listing:
    """Read the `wanted` pictures as cases with their masks, and pass over the rest."""
    pictures = [file for file in find_images([root]) if not wanted or wanted(file)]
    export = survey(pictures)
    masks: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    scans, strays = {}, []
    for file in export.images:
        if not is_scan(root, file):
            if not re.search(r"_other\d*$", file.stem):
                masks[_key(root, file, _outlined(root, file))].append(file)
        elif len(labels := _labels(root, file)) == 1:
            scans[file] = labels.pop()
        else:
            strays.append(file)
    if not scans:
        raise SonotraceError(f"{root} has no images in benign/ or malignant/. Put them there.")
    cases, used = [], set()
    for file, label in scans.items():
        key = _key(root, file, file.stem)
        used.add(key)
        own = () if label is Label.NORMAL else tuple(masks.get(key, ()))
        cases.append(Case(file, label, dataset, file.relative_to(root).as_posix(), masks=own))
    findings = list(export.findings)
    if strays:
        message = "left out, for not lying in just one of benign/, malignant/ and normal/."
        findings.append(_about("ignored_file", root, strays, "image", message))
    if loose := [file for key, files in masks.items() if key not in used for file in files]:
        message = "without an image of the same name. Name each like a.png and a_mask.png."
        findings.append(_about("unmatched_mask", root, loose, "mask", message))
    return Listing(cases, findings, documents=export.documents)


def _holds(folder: Path) -> bool:
    inner = (sub for sub in subfolders(folder) if _is_part(sub.name))
    return any(map(label_folders, (folder, *inner)))


def _read(root: Path) -> Listing:
    listing = read_folders(root, str(root))
    cases, findings, by_folder = [], list(listing.findings), []
    for case in listing.cases:
        own = [part for part in _between(root, case.image) if not _is_structure(part)]
        if own and not tags_of(case.image).patient:
            case = replace(case, patient=own[0])
            by_folder.append(case.image)
        cases.append(case)
    if by_folder:
        message = "in subfolders, each taken as one patient. If that is wrong, use a table."
        findings.append(_about("patient_from_folder", root, by_folder, "image", message))
    findings += [
        Finding(
            "ignored_table",
            f"{table} was not read, as the folders give the labels. Give it as DATA to use it.",
        )
        for table in tables_in(root)
    ]
    return replace(listing, cases=cases, findings=findings)


def _between(root: Path, file: Path) -> tuple[str, ...]:
    return file.parts[len(root.parts) : -1]


def _labels(root: Path, file: Path) -> set[Label]:
    """Return the labels on the way to a file, if the first lies where the layout has it."""
    parts = [part.casefold() for part in _between(root, file)]
    first = next((part for part in parts if not _is_part(part)), None)
    return {_LABELS[part] for part in parts if part in _LABELS} if first in _LABELS else set()


def _is_apart(root: Path, file: Path) -> bool:
    """Say whether a file only happens to lie next to the label folders."""
    parts = [part.casefold() for part in _between(root, file)]
    return _LABELS.keys().isdisjoint(parts) and parts != ["masks"]


def _is_part(name: str) -> bool:
    return bool(_IMAGE_FOLDER.fullmatch(name) or _SPLIT_FOLDER.fullmatch(name))


def _is_structure(name: str) -> bool:
    return _is_part(name) or name.casefold() in _LABELS


def _outlined(root: Path, mask: Path) -> str:
    """Return the stem of the image that a mask is named after."""
    if _MASK.search(mask.stem):
        return _MASK.sub("", mask.stem)
    apart = any(map(MASK_FOLDER.fullmatch, _between(root, mask)))
    return mask.stem if apart else _TUMOUR.sub("", mask.stem)


def _key(root: Path, file: Path, stem: str) -> tuple[str, ...]:
    """Return what an image's path and its masks' paths have in common."""
    parts = (
        part
        for part in _between(root, file)
        if not (_IMAGE_FOLDER.fullmatch(part) or MASK_FOLDER.fullmatch(part))
    )
    return tuple(part.casefold() for part in (*parts, _IMAGE.sub("", stem)))


def _about(kind: str, root: Path, files: list[Path], noun: str, message: str) -> Finding:
    return Finding(kind, f"{root}: {count(len(files), noun)} {message}", tuple(files))


LAYOUT = Layout(
    None, _holds, _read, lambda root, file: _is_apart(root, file) or is_scan(root, file)
)
