"""The one way from DATA to a cohort. It decodes no pixels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from sonotrace.cohort.case import Case, Cohort
from sonotrace.cohort.reading.attach import attach_documents, attach_reports
from sonotrace.cohort.reading.join import join_labels
from sonotrace.cohort.reading.layouts import PUBLIC, PUBLIC_NAMES, bus_uc, find_scans, layout_of
from sonotrace.cohort.reading.layouts.layout import subfolders
from sonotrace.cohort.reading.listing import Listing, Source
from sonotrace.cohort.reading.patients import doubtful_patients, identity_of, with_tags
from sonotrace.cohort.reading.repeats import real, without_repeats
from sonotrace.cohort.reading.table import NEEDS, read_table
from sonotrace.cohort.tables.columns import COLUMNS
from sonotrace.cohort.tables.options import ReadOptions
from sonotrace.cohort.tables.rows import NoHeaderError, read_rows
from sonotrace.cohort.tables.sheet import tables_in
from sonotrace.errors import SonotraceError

__all__ = ["ReadOptions", "find_scans", "read_cohort"]

_DEFAULTS = ReadOptions()
_MOST_WRAPPERS = 4


def read_cohort(paths: Sequence[Path], options: ReadOptions = _DEFAULTS) -> Cohort:
    """Read public data sets, folders and tables as one cohort."""
    try:
        listings = list(_listings(paths, options))
    except OSError as error:
        raise SonotraceError(
            f"{error.filename} cannot be read: {error.strerror}. Check it and its permissions."
        ) from None
    cases = (case for listing in listings for case in listing.cases)
    cohort = without_repeats(map(with_tags, cases))
    findings = [finding for listing in listings for finding in listing.findings]
    findings += [*cohort.findings, *doubtful_patients(cohort.cases)]
    if not cohort.cases:
        reasons = [finding.message for finding in cohort.findings[:1]]
        raise SonotraceError(" ".join(["DATA holds no case that can be used.", *reasons]))
    taught = _with_reports(cohort.cases, listings, options)
    return Cohort(taught.cases, (*findings, *taught.findings))


def _listings(paths: Sequence[Path], options: ReadOptions) -> Iterator[Listing]:
    for path in (*paths, options.labels, options.reports, options.label_map):
        if path and not path.exists():
            raise SonotraceError(f"{path} does not exist. Check the path.")
    exports = []
    for path in {path.resolve(): path for path in paths}.values():
        if path.name.upper() == "DICOMDIR":
            path = path.parent
        if not path.is_dir():
            yield read_table(path, options)
            continue
        folder = _unwrapped(path.resolve())
        layout = layout_of(folder)
        if options.labels and layout not in PUBLIC:
            exports.append(path.resolve())
        elif layout:
            yield layout.read(folder)
        else:
            yield read_table(_only_table(folder, options), options)
    if options.labels:
        if not exports:
            raise SonotraceError(
                "--labels labels a folder of images, but this DATA has labels of its own. "
                "Leave --labels out, or give the images' folder as DATA."
            )
        yield join_labels(exports, options.labels, options)


def _with_reports(
    cases: tuple[Case, ...], listings: Sequence[Listing], options: ReadOptions
) -> Cohort:
    documents = {file: tags for listing in listings for file, tags in listing.documents.items()}
    if not (options.reports or documents or any(listing.reports for listing in listings)):
        return Cohort(cases)
    # Only a cohort with reports pays for loading their vocabulary and DICOM's code tables.
    from sonotrace.cohort.reading.reported import with_reports

    images = {case.image: identity_of(case) for case in cases}
    attached = []
    if options.reports:
        # A public set's patient 12 is not the hospital's patient 12.
        private = {case.image for case in cases if case.dataset not in PUBLIC_NAMES} or {*images}
        own = {image: tags for image, tags in images.items() if image in private}
        attached.append(attach_reports(options.reports, own, options))
        folder = options.reports.resolve()
        documents = {f: tags for f, tags in documents.items() if not f.is_relative_to(folder)}
    attached.append(attach_documents(documents, images))
    by_file: dict[Path, list[Source]] = defaultdict(list)
    for listing in (*listings, *attached):
        for image, source in listing.reports:
            by_file[real(image)].append(source)
    sided = [replace(case, side=images[case.image].side) for case in cases]
    taught = with_reports(sided, {image: by_file[real(image)] for image in images})
    findings = [finding for listing in attached for finding in listing.findings]
    return Cohort(taught.cases, (*findings, *taught.findings))


def _unwrapped(folder: Path) -> Path:
    """Go down through the folders that unpacking an archive puts round a data set."""
    inner = folder
    for _ in range(_MOST_WRAPPERS):
        if layout_of(inner) or (inner != folder and tables_in(inner)):
            return inner
        below = subfolders(inner)
        below = [sub for sub in below if sub.name == bus_uc.NAME] or below
        if len(below) != 1 or tables_in(inner):
            break
        inner = below[0]
    return folder


def _only_table(folder: Path, options: ReadOptions) -> Path:
    tables = tables_in(folder)
    if len(tables) > 1:
        tables = [table for table in tables if _is_cohort_table(table, options)]
    if len(tables) == 1:
        return tables[0]
    if tables:
        names = ", ".join(table.name for table in tables)
        raise SonotraceError(f"{folder} holds several tables: {names}. Give one as DATA.")
    raise SonotraceError(
        f"{folder} has no labels. DATA is a public data set as published, a folder with benign/ "
        "and malignant/ in it, or a table with image and label columns. For a PACS export, add "
        "its pathology sheet with --labels."
    )


def _is_cohort_table(path: Path, options: ReadOptions) -> bool:
    try:
        read_rows(path, COLUMNS, NEEDS, options)
    except SonotraceError as error:
        return not isinstance(error, NoHeaderError)
    return True
