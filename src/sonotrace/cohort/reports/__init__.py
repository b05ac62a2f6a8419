"""Radiology reports as a teacher: English text and DICOM SR in, BI-RADS concepts out."""

from sonotrace.cohort.reports.files import read_report_file
from sonotrace.cohort.reports.report import Report, read_report

__all__ = ["Report", "read_report", "read_report_file"]
