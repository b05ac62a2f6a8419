"""Labelled images, and what is known or wrong about them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path

from sonotrace.imaging import Box
from sonotrace.lexicon import Descriptor

SYNTHETIC = "synthetic phantoms"
"""The `dataset` of generated images, which marks every model and report made from them."""


class Label(StrEnum):
    """The reference diagnosis. A normal image shows no mass."""

    BENIGN = "benign"
    MALIGNANT = "malignant"
    NORMAL = "normal"


@dataclass(frozen=True, eq=False)
class Case:
    """One image with its diagnosis.

    Attributes:
        image: The file.
        label: Its diagnosis.
        dataset: The scope within which `patient` and `stated_group` are unique.
        origin: Where the case was read, for messages: "cohort.csv, row 14".
        patient: The patient's id, if known.
        stated_group: Equal for cases that the data says must be kept together.
        group: Equal for all cases that a split must keep together. Set once the images are read.
        site: The hospital.
        scanner: The make and model.
        fold: The cross-validation fold that the data assigns.
        masks: Files that together outline the mass.
        box: Where the mass is, in the pixels of the upright file.
        birads: The radiologist's category.
        descriptors: What a radiologist said, by concept. A concept not mentioned is left out.
        phrases: The words of the report that each descriptor came from. Never logged or stored.
        accession: The study's accession number, by which reports are joined. Never stored.
        side: "left", "right" or "both", if known.
    """

    image: Path
    label: Label
    dataset: str
    origin: str
    patient: str | None = None
    stated_group: str | None = None
    group: str | None = None
    site: str | None = None
    scanner: str | None = None
    fold: int | None = None
    masks: tuple[Path, ...] = ()
    box: Box | None = None
    birads: str | None = None
    descriptors: Mapping[str, Descriptor] = field(default_factory=dict)
    phrases: Mapping[str, str] = field(default_factory=dict, repr=False)
    accession: str | None = field(default=None, repr=False)
    side: str | None = None

    @property
    def ties(self) -> list[str]:
        """The names under which the data links this case to others of its data set."""
        named = ("patient", self.patient), ("group", self.stated_group)
        return [f"{kind} {name}" for kind, name in named if name is not None]


@dataclass(frozen=True)
class Finding:
    """Something wrong with a cohort that does not stop the rest of it from being used.

    Attributes:
        kind: A stable name in snake case, such as "unmatched_row".
        message: What, where and what to do. It quotes no name, birth date or report.
        images: The files concerned.
        rows: How many rows of a table were left out, where they name no file.
    """

    kind: str
    message: str
    images: tuple[Path, ...] = ()
    rows: int = 0


@dataclass(frozen=True)
class Cohort:
    """The cases of one or more data sets, and what was noticed while reading them."""

    cases: tuple[Case, ...]
    findings: tuple[Finding, ...] = ()
