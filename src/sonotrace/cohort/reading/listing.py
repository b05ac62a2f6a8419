"""One data set as read, before it meets the others and its reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sonotrace.cohort.case import Case, Finding
from sonotrace.imaging import Tags


@dataclass(frozen=True)
class Source:
    """A report that has not been read yet.

    Attributes:
        origin: Where it was given, for messages.
        content: Its text, or its file.
        table: The table that it is a row of. Rows that fit one image may be about different masses.
    """

    origin: str
    content: str | Path = field(repr=False)
    table: Path | None = None


@dataclass(frozen=True)
class Listing:
    """Cases, findings, the reports that rows name for images, and DICOM SR files found nearby."""

    cases: Sequence[Case]
    findings: Sequence[Finding] = ()
    reports: Sequence[tuple[Path, Source]] = ()
    documents: Mapping[Path, Tags] = field(default_factory=dict)
