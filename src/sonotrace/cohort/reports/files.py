"""Read a report from a text file or a DICOM structured report."""

from pathlib import Path

from sonotrace.cohort.reports.report import Report, read_report
from sonotrace.errors import SonotraceError

MAX_BYTES = 1_000_000
"""The largest report file. A long report has about 5,000 characters."""


def read_report_file(path: Path, side: str | None = None) -> Report:
    """Read a UTF-8 text file or a DICOM SR of at most `MAX_BYTES`. No error quotes its content."""
    try:
        if not path.is_file():
            raise SonotraceError(f"{path}: there is no such report file. Check the path.")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise SonotraceError(
            f"{path}: the report cannot be opened ({error.strerror}). "
            "Check the path and its permissions."
        ) from None
    if len(data) > MAX_BYTES:
        raise SonotraceError(
            f"{path}: a report may have at most {MAX_BYTES:,} bytes. "
            "Give one report per file, as text or as a DICOM SR."
        )
    if data[128:132] == b"DICM":
        # pydicom's code dictionaries are slow to load, and text needs none of them.
        from sonotrace.cohort.reports.structured import transcribe

        return read_report(transcribe(data, path), side)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = None
    # Raised out here, because the decoding error holds the report's bytes.
    if text is None or "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise SonotraceError(
            f"{path}: the report is neither plain UTF-8 text nor a DICOM file. "
            "Save it as UTF-8 text, or export it as a DICOM SR."
        )
    return read_report(text, side)
