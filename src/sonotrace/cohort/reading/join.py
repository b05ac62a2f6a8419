"""A pathology sheet joined to a folder of images. What is not certain is listed, not guessed."""

import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.case import Case, Finding
from sonotrace.cohort.reading.export import survey
from sonotrace.cohort.reading.layouts import find_scans
from sonotrace.cohort.reading.layouts.folders import is_scan
from sonotrace.cohort.reading.listing import Listing
from sonotrace.cohort.reading.matches import KEYS, match_rows, refusals, register_of, unmatched
from sonotrace.cohort.reading.records import Record, read_records, unlabelled
from sonotrace.cohort.reading.register import Match
from sonotrace.cohort.tables.columns import COLUMNS
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.cohort.tables.rows import read_rows
from sonotrace.errors import SonotraceError
from sonotrace.imaging import Tags
from sonotrace.progress import count

_MOST_REASONS = 5


def join_labels(folders: Sequence[Path], sheet: Path, options: ReadOptions) -> Listing:
    """Label the images in the folders from a sheet, whose patient ids span them all."""
    table = read_rows(sheet, COLUMNS, (["label"], KEYS), options)
    records = read_records(table, sheet.parent.resolve(), options.label_map)
    root = Path(os.path.commonpath(folders))
    export = survey(find_scans(folders))
    tags = {file: own for file, own in export.images.items() if own.modality or is_scan(root, file)}
    if not tags:
        raise SonotraceError(f"{root} holds no ultrasound images. Give the folder of the export.")
    register = register_of(records, tags)
    matches = match_rows(table, register, tags)
    matches = {image: _weighed(match, records) for image, match in matches.items()}

    def where(*places: int) -> str:
        return table.at(*(records[at].number for at in places))

    records, outlines = _without_shared_outlines(records, matches, where)
    # Ids of two kinds in one cohort would put a patient on both sides of a split.
    by_sheet = not register.shares_patients and all(row.patient for row in records if row.label)
    cases, reports = [], []
    for image, match in matches.items():
        rows = [records[at] for at in match.rows]
        if rows and rows[0].label and not match.refusal:
            row = _agreed(rows, where(*match.rows))
            case = row.case(image, rows[0].label, str(root))
            cases.append(_with_tags(case, tags[image], patient_by_sheet=by_sheet))
            sources = [row.report for row in rows if row.report]
            reports += [(image, source) for source in sources if len(sources) == len(rows)]
    problems = [
        *unmatched("unmatched_row", register, matches, where),
        *refusals("ambiguous_image", matches, where),
        *unlabelled(table, records),
        *_unmatched_images(matches, sheet),
    ]
    if not cases:
        raise _nothing_joined(sheet, tags, problems, by_name="image" in table.headings)
    findings = [*table.findings, *export.findings, *problems, *outlines, *_doubts(matches, where)]
    return Listing(cases, findings, reports, export.documents)


def _weighed(match: Match, records: Sequence[Record]) -> Match:
    """Accept several rows for an image only if it makes no difference which is meant."""
    if match.refusal or len(match.rows) < 2:
        return match
    if len({records[at].label for at in match.rows}) > 1:
        refusal = (
            "the rows give different labels. Add an image column to say which lesion is which."
        )
        return Match(match.rows, refusal)
    return Match(match.rows, doubt="several rows fit. Only what they agree on is used.")


def _agreed(rows: Sequence[Record], origin: str) -> Record:
    first = rows[0]
    differing = {
        name: None
        for name in ("side", "birads", "box", "site", "scanner")
        if any(getattr(row, name) != getattr(first, name) for row in rows)
    }
    descriptors = {
        name: said
        for name, said in first.descriptors.items()
        if all(row.descriptors.get(name) == said for row in rows)
    }
    masks = first.masks if all(row.masks == first.masks for row in rows) else ()
    return replace(first, origin=origin, descriptors=descriptors, masks=masks, **differing)  # type: ignore[arg-type]


def _with_tags(case: Case, tags: Tags, *, patient_by_sheet: bool) -> Case:
    return replace(
        case,
        patient=case.patient if patient_by_sheet else tags.patient or case.patient,
        accession=tags.accession or case.accession,
        side=tags.side or case.side,
        site=case.site or tags.site,
        scanner=case.scanner or tags.scanner,
    )


def _without_shared_outlines(
    records: Sequence[Record], matches: Mapping[Path, Match], where: Callable[..., str]
) -> tuple[list[Record], list[Finding]]:
    """Drop the mask and box of a row that fits several images: they were drawn on only one."""
    uses = Counter(at for match in matches.values() if not match.refusal for at in match.rows)
    shared = {at for at, row in enumerate(records) if uses[at] > 1 and (row.masks or row.box)}
    message = "the mask and box are not used, as several images fit. Add an image column."
    return (
        [
            replace(row, masks=(), box=None) if at in shared else row
            for at, row in enumerate(records)
        ],
        [Finding("unmatched_mask", f"{where(*shared)}: {message}")] if shared else [],
    )


def _unmatched_images(matches: Mapping[Path, Match], sheet: Path) -> list[Finding]:
    images = tuple(image for image, match in matches.items() if not match.rows)
    message = f"{count(len(images), 'image')} left out, because no row of {sheet.name} fits."
    return [Finding("unmatched_image", message, images)] if images else []


def _doubts(matches: Mapping[Path, Match], where: Callable[..., str]) -> list[Finding]:
    doubted: dict[str, list[Path]] = defaultdict(list)
    for image, match in matches.items():
        if match.doubt:
            doubted[match.doubt].append(image)
    return [
        Finding(
            "unconfirmed_join",
            f"{where(*(at for image in images for at in matches[image].rows))}: {doubt}",
            tuple(images),
        )
        for doubt, images in doubted.items()
    ]


def _nothing_joined(
    sheet: Path, tags: Mapping[Path, Tags], problems: Sequence[Finding], *, by_name: bool
) -> SonotraceError:
    reasons = [problem.message for problem in problems[:_MOST_REASONS]]
    if by_name:
        reasons.append("It was joined by file name. To join by DICOM tags, add --column image=.")
    elif not any(own.patient or own.accession for own in tags.values()):
        reasons = ["The images carry no accession number or patient id. Add an image column."]
    return SonotraceError("\n".join([f"No image could be given a label from {sheet}.", *reasons]))
