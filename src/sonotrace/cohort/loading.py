"""Decoding a cohort's images and masks, once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sonotrace.cohort.case import Case, Cohort, Finding, Label
from sonotrace.cohort.copies import Fingerprint, find_copies, fingerprint
from sonotrace.cohort.outlines import largest_part
from sonotrace.cohort.splits import namesake_findings, with_groups
from sonotrace.imaging import (
    Box,
    Grey,
    Outline,
    Scan,
    UnreadableError,
    UnsupportedError,
    read_mask,
    read_scans,
)
from sonotrace.imaging.view import bounds, working_copy
from sonotrace.parallel import in_parallel
from sonotrace.progress import track

_LEAST_MASS_PIXELS = 16
_MOST_MASS_SHARE = 0.95


@dataclass(frozen=True, eq=False)
class Example:
    """A case's tissue at working size, and where its mass is.

    Attributes:
        pixels: The tissue.
        box: The largest outlined mass, or a drawn box.
        packed_outline: One bit per pixel, as a large cohort must fit in memory.
    """

    pixels: Grey
    box: Box | None = None
    packed_outline: NDArray[np.uint8] | None = None

    @property
    def outline(self) -> Outline | None:
        """The mass's outline. A drawn box is not one."""
        if self.packed_outline is None:
            return None
        bits = np.unpackbits(self.packed_outline, count=self.pixels.size)
        return bits.reshape(self.pixels.shape).view(np.bool_)


@dataclass(frozen=True)
class LoadedCohort:
    """A cohort whose images have been looked at.

    Attributes:
        cases: Every case, readable or not, each with its `group`.
        fingerprints: For each readable case, one for each pane, since any pane may be scored.
        examples: One for each readable case, if they were kept.
        copies: Pairs of cases that show the same scan.
        findings: The cohort's own, and those about its files.
    """

    cases: tuple[Case, ...]
    fingerprints: Mapping[Case, list[Fingerprint]]
    examples: Mapping[Case, Example]
    copies: tuple[tuple[Case, Case], ...]
    findings: tuple[Finding, ...]


def load_cohort(cohort: Cohort, *, keep_examples: bool) -> LoadedCohort:
    """Decode every case, and group those that a split must keep together."""

    def look(case: Case) -> tuple[Example | None, list[Fingerprint], Finding | None]:
        panes, example, finding = _load(case)
        prints = [fingerprint(pixels) for pixels in panes.values()]
        return example if keep_examples else None, prints, finding

    seen = list(track(in_parallel(look, cohort.cases), "Reading images", len(cohort.cases)))
    prints = {index: own for index, (_, own, _) in enumerate(seen) if own}
    owners = [index for index, own in prints.items() for _ in own]
    alike = find_copies([pane for own in prints.values() for pane in own])
    pairs = sorted({(owners[i], owners[j]) for i, j in alike if owners[i] != owners[j]})
    cases = with_groups(cohort.cases, pairs)
    return LoadedCohort(
        cases=cases,
        fingerprints={cases[index]: found for index, found in prints.items()},
        examples={case: kept for case, (kept, _, _) in zip(cases, seen, strict=True) if kept},
        copies=tuple((cases[i], cases[j]) for i, j in pairs),
        findings=(
            *cohort.findings,
            *(finding for _, _, finding in seen if finding),
            *namesake_findings(cases),
        ),
    )


def load_example(case: Case) -> tuple[Example | None, Finding | None]:
    """Decode one case. A bad image gives no example, and a bad mask gives one without it."""
    return _load(case)[1:]


def _load(case: Case) -> tuple[dict[Scan, Grey], Example | None, Finding | None]:
    """Return each pane with its working copy, and what `load_example` returns."""
    try:
        panes = {pane: working_copy(pane.pixels) for pane in read_scans(case.image)}
    except (UnreadableError, UnsupportedError) as error:
        kind = "unreadable" if isinstance(error, UnreadableError) else "unsupported"
        return {}, None, _finding(kind, case, str(error))
    unmarked = Example(next(iter(panes.values())))
    if case.label is Label.NORMAL or not (case.masks or case.box):
        return panes, unmarked, None
    try:
        return panes, _with_mass(case, panes), None
    except UnreadableError as error:
        return panes, unmarked, _finding("bad_mask", case, str(error))


def lost_files(findings: tuple[Finding, ...]) -> tuple[Path, ...]:
    """Return the images that could not be read, or whose mask or report could not."""
    kinds = {"unreadable", "bad_mask", "unreadable_report"}
    return tuple(file for finding in findings if finding.kind in kinds for file in finding.images)


def _with_mass(case: Case, panes: Mapping[Scan, Grey]) -> Example:
    first = next(iter(panes))
    if first.frames > 1:
        raise UnreadableError(
            "A mask or box cannot be placed on a cine loop. Save the outlined frame as a still."
        )
    region = _marked_region(case, first.file_size)
    scan = max(panes, key=lambda pane: np.count_nonzero(_within(region, pane)))
    mass = working_copy(_within(region, scan) * np.uint8(255)) > 127
    if np.count_nonzero(mass) < _LEAST_MASS_PIXELS:
        raise UnreadableError("Its mask or box marks no tissue. Mark the mass, or leave it out.")
    if case.masks and mass.mean() > _MOST_MASS_SHARE:
        raise UnreadableError("Its mask covers the whole image. Draw the mass light on dark.")
    example = Example(panes[scan], bounds(largest_part(mass)))
    return replace(example, packed_outline=np.packbits(mass)) if case.masks else example


def _marked_region(case: Case, file_size: tuple[int, int]) -> Outline:
    if case.masks or case.box is None:
        return read_mask(case.masks, file_size)
    x, y = np.arange(file_size[0]) - case.box.x, np.arange(file_size[1]) - case.box.y
    return np.outer((y >= 0) & (y < case.box.height), (x >= 0) & (x < case.box.width))


def _within(region: Outline, scan: Scan) -> Outline:
    (x, y), (height, width) = scan.origin, scan.pixels.shape
    return region[y : y + height, x : x + width]


def _finding(kind: str, case: Case, reason: str) -> Finding:
    place = f"{case.origin}: " if case.image.name not in case.origin else ""
    return Finding(kind, f"{place}{case.image}: {reason}", (case.image,))
