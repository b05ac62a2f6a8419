"""Synthetic tables, folders and DICOM headers. Reading a cohort needs no pixels."""

import csv

from openpyxl import Workbook
from pydicom.dataset import Dataset, FileMetaDataset
from pydicom.uid import (
    ComprehensiveSRStorage,
    ExplicitVRLittleEndian,
    UltrasoundImageStorage,
    generate_uid,
)

from sonotrace.cohort.reading.reader import ReadOptions, read_cohort


def touch(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()
    return folder


def save(path, rows, delimiter=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(rows, str):
        path.write_text(rows, encoding="utf-8")
    elif path.suffix == ".xlsx":
        workbook(Cases=rows).save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=delimiter).writerows(rows)
    return path


def workbook(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def dicom(path, patient, accession="", side=None, *, report=None, **tags):
    data = Dataset()
    data.SOPClassUID = ComprehensiveSRStorage if report else UltrasoundImageStorage
    data.SOPInstanceUID = generate_uid(entropy_srcs=[str(path)])
    data.Modality = "SR" if report else "US"
    data.PatientName, data.PatientBirthDate = "Doe^Jane", "19610203"
    data.PatientID, data.AccessionNumber = patient, accession
    if side:
        data.ImageLaterality = side
    if report:
        item = Dataset()
        item.RelationshipType, item.ValueType, item.TextValue = "CONTAINS", "TEXT", report
        data.ValueType, data.ContentSequence = "CONTAINER", [item]
    data.update(tags)
    data.file_meta = FileMetaDataset()
    data.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    path.parent.mkdir(parents=True, exist_ok=True)
    data.save_as(path, enforce_file_format=True)


def read(*paths, **options):
    return read_cohort(paths, ReadOptions(**options))


def labels(cohort):
    return {case.image.name: case.label for case in cohort.cases}


def kinds(cohort):
    return sorted(finding.kind for finding in cohort.findings)


def only(cohort, kind):
    (finding,) = (finding for finding in cohort.findings if finding.kind == kind)
    return finding


def levels(case):
    return {name: "|".join(sorted(said.levels)) for name, said in case.descriptors.items()}


def facts(cohort):
    """Return everything that cohort.csv keeps."""
    fields = (
        "image label dataset patient stated_group site scanner fold masks box birads descriptors"
    )
    return [{name: getattr(case, name) for name in fields.split()} for case in cohort.cases]
