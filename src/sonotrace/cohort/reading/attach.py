"""Which reports are about which image."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.case import Finding
from sonotrace.cohort.reading.export import survey
from sonotrace.cohort.reading.identity import tags_of
from sonotrace.cohort.reading.listing import Listing, Source
from sonotrace.cohort.reading.matches import KEYS, match_rows, refusals, register_of, unmatched
from sonotrace.cohort.reading.records import read_records
from sonotrace.cohort.reading.register import Register
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.cohort.tables.rows import read_rows
from sonotrace.errors import SonotraceError
from sonotrace.imaging import Tags, find_images
from sonotrace.progress import count

_SIDED = re.compile(r"(.+)[ _-](l|r|left|right)")


def attach_reports(path: Path, images: Mapping[Path, Tags], options: ReadOptions) -> Listing:
    """Join a sheet or a folder of reports to the images. The result lists no cases."""
    joined = _from_folder(path, images) if path.is_dir() else _from_sheet(path, images, options)
    if not joined.reports:
        reasons = [finding.message for finding in joined.findings[-3:]]
        advice = "It is a table with a report column, or a folder of .txt or DICOM SR files."
        summary = f"--reports {path} has no report that fits an image."
        raise SonotraceError("\n".join([summary, *(reasons or [advice])]))
    return joined


def attach_documents(documents: Mapping[Path, Tags], images: Mapping[Path, Tags]) -> Listing:
    """Join DICOM SR files to the images of their own study. The result lists no cases."""
    if not documents:
        return Listing([])
    studies: dict[tuple[str | None, ...], list[Path]] = defaultdict(list)
    for image, tags in images.items():
        # The table may know the patient by another id than the files do.
        header = tags_of(image)
        for key in _studies(header if header.modality else tags):
            studies[key].append(image)
    reports, loose = [], []
    for file, tags in documents.items():
        own = next((studies[key] for key in _studies(tags) if key in studies), [])
        own = [image for image in own if {tags.side, images[image].side} != {"left", "right"}]
        reports += [(image, Source(file.name, file)) for image in own]
        loose += [] if own else [file]
    return Listing([], _loose(loose, "DICOM SR file", "Check the accession number."), reports)


def _studies(tags: Tags) -> list[tuple[str | None, ...]]:
    keys = (("accession", tags.accession), ("study", tags.study))
    return [(kind, key, tags.patient) for kind, key in keys if key]


def _from_sheet(path: Path, images: Mapping[Path, Tags], options: ReadOptions) -> Listing:
    table = read_rows(path, [*KEYS, "side", "report"], (["report"], KEYS), options)
    records = read_records(table, path.parent.resolve())
    register = register_of(records, images, are_reports=True)
    matches = match_rows(table, register, images)

    def where(*places: int) -> str:
        return table.at(*(records[at].number for at in places))

    reports = [
        (image, source)
        for image, match in matches.items()
        for at in match.rows
        if not match.refusal and (source := records[at].report)
    ]
    findings = [*table.findings, *refusals("ambiguous_report", matches, where)]
    findings += unmatched("unmatched_report", register, matches, where)
    return Listing([], findings, reports)


def _from_folder(folder: Path, images: Mapping[Path, Tags]) -> Listing:
    documents = attach_documents(survey(find_images([folder])).documents, images)
    files = [file for file in sorted(folder.rglob("*.[tT][xX][tT]")) if file.name[0] != "."]
    reports, findings, loose = list(documents.reports), list(documents.findings), []
    for file, readings in zip(files, _readings(files, images), strict=True):
        if not readings:
            loose.append(file)
        elif all(reading is not None and reading >= (readings[0] or set()) for reading in readings):
            reports += [(image, Source(file.name, file)) for image in sorted(readings[0] or ())]
        else:
            message = f"{file.name} could be about several studies or breasts, and was not read."
            advice = "Name it after the accession number, or list the reports in a sheet."
            findings.append(Finding("ambiguous_report", f"{message} {advice}"))
    advice = "Name each after its image, its accession number, or its patient id and side."
    return Listing([], [*findings, *_loose(loose, "report file", advice)], reports)


def _readings(files: Sequence[Path], images: Mapping[Path, Tags]) -> list[list[set[Path] | None]]:
    """Return the images that each file's name fits as an image's, a study's and a patient's name.

    None stands for a fit that is ambiguous.
    """
    names = [file.stem.casefold() for file in files]
    stems: dict[str, set[Path]] = defaultdict(set)
    for image in images:
        stems[image.stem.casefold()].add(image)
    readings: list[list[set[Path] | None]] = [
        [stems[name] if len(stems[name]) == 1 else None] if name in stems else [] for name in names
    ]
    accessions = {(tags.accession or "").casefold() for tags in images.values()}
    patients = {(tags.patient or "").casefold() for tags in images.values()}
    for known, field in ((accessions, "accession"), (patients, "patient")):
        rows = [_named(name, known, field) for name in names]
        register = Register(rows, images.values(), are_reports=True)
        fits: dict[int, set[Path]] = defaultdict(set)
        refused: set[int] = set()
        for image, tags in images.items():
            match = register.match(tags)
            refused.update(match.rows if match.refusal else ())
            for at in match.rows:
                fits[at].add(image)
        for at, fitting in fits.items():
            readings[at].append(None if at in refused else fitting)
    return readings


def _named(name: str, known: set[str], field: str) -> Tags:
    if name not in known and (sided := _SIDED.fullmatch(name)):
        return replace(Tags(side="left" if sided[2][0] == "l" else "right"), **{field: sided[1]})
    return replace(Tags(), **{field: name})


def _loose(files: Sequence[Path], noun: str, advice: str) -> list[Finding]:
    # A file that fits no id may well be named after the patient, so the message names none.
    message = f"{count(len(files), noun)} not read, because no labelled image fits. {advice}"
    return [Finding("unmatched_report", message, tuple(files))] if files else []
