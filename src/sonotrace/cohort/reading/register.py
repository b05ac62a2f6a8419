"""Which rows of a sheet are about an image: by accession number, or by patient and side."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from sonotrace.imaging import Tags

_BOTH = {"left", "right"}


@dataclass(frozen=True)
class Match:
    """The rows that may be about an image.

    Attributes:
        rows: Their places in the sheet.
        refusal: Why they cannot be given to the image, and the remedy.
        doubt: What could not be confirmed, though they can.
    """

    rows: tuple[int, ...] = ()
    refusal: str | None = None
    doubt: str | None = None


class Register:
    """A sheet's rows, indexed for the images of one export.

    Args:
        rows: Whom each row is about.
        images: Whom each image is about. They show which studies cover both breasts.
        are_reports: A report says itself which breast a mass is in, and is about one study only.
    """

    def __init__(
        self, rows: Sequence[Tags], images: Iterable[Tags], *, are_reports: bool = False
    ) -> None:
        self._rows = [_keys(row) for row in rows]
        self._are_reports = are_reports
        self._studies: dict[str | None, set[Tags]] = defaultdict(set)
        self._patients: dict[str | None, set[Tags]] = defaultdict(set)
        for image in map(_keys, images):
            self._studies[image.accession].add(image)
            self._patients[image.patient].add(image)
        self._studies.pop(None, None)
        self._patients.pop(None, None)
        # A laboratory has accession numbers of its own, and an export may have new patient ids.
        self.shares_patients = any(row.patient in self._patients for row in self._rows)
        self._shares_accessions = any(row.accession in self._studies for row in self._rows)
        self._index: dict[tuple[str, str | None], list[int]] = defaultdict(list)
        for at, row in enumerate(self._rows):
            if row.accession:
                self._index["accession", row.accession].append(at)
            if row.patient:
                self._index["patient", row.patient].append(at)
            if row.patient and not row.accession:
                self._index["patient alone", row.patient].append(at)
        self._matches: dict[Tags, Match] = {}

    def __len__(self) -> int:
        return len(self._rows)

    def match(self, image: Tags) -> Match:
        """Return the rows for an image."""
        keys = _keys(image)
        if keys not in self._matches:
            self._matches[keys] = self._match(keys)
        return self._matches[keys]

    def nearly_matches(self) -> set[int]:
        """Return the rows whose ids are an image's but for leading zeros or punctuation."""
        ids = {*self._studies, *self._patients}
        bare = {_bare(id_) for id_ in ids if id_}
        return {
            at
            for at, row in enumerate(self._rows)
            for id_ in (row.accession, row.patient)
            if id_ and id_ not in ids and _bare(id_) in bare
        }

    def _match(self, image: Tags) -> Match:
        of_study = self._index.get(("accession", image.accession), [])
        numbered = self._shares_accessions and image.accession
        of_patient = self._index.get(
            ("patient alone" if numbered else "patient", image.patient), []
        )
        if of_study and (refusal := self._other_patient(image, of_study)):
            return Match(tuple(of_study), refusal)
        rows = tuple(
            at for at in sorted({*of_study, *of_patient}) if self._agrees(self._rows[at], image)
        )
        if not rows:
            return Match()
        if by_study := not {*rows}.isdisjoint(of_study):
            seen = self._studies[image.accession]
        else:
            seen = self._patients[image.patient]
        said = {self._rows[at].side for at in rows}
        refusal = self._other_breast(image, said, seen, by_study=by_study)
        repeated = not by_study and _studies_of_breast(image, seen) > 1
        if repeated and (self._are_reports or None in said):
            refusal = refusal or "the patient has several studies. Add an accession column."
        if refusal:
            return Match(rows, refusal)
        return Match(rows, doubt=self._doubt(image, rows, by_study=by_study, repeated=repeated))

    def _agrees(self, row: Tags, image: Tags) -> bool:
        return {row.side, image.side} != _BOTH and not self._differs(row, image)

    def _differs(self, row: Tags, image: Tags) -> bool:
        known = self.shares_patients and row.patient and image.patient
        return bool(known) and row.patient != image.patient

    def _other_patient(self, image: Tags, rows: Sequence[int]) -> str | None:
        if all(self._differs(self._rows[at], image) for at in rows):
            return "the accession number fits, but the patient id does not. Correct one of them."
        named = self.shares_patients and all(self._rows[at].patient for at in rows)
        if not named and len({other.patient for other in self._studies[image.accession]}) > 1:
            return "several patients' images have this accession number. Add the patient id."
        return None

    def _other_breast(
        self, image: Tags, said: set[str | None], seen: set[Tags], *, by_study: bool
    ) -> str | None:
        imaged = {other.side for other in seen}
        if self._are_reports and said <= {None, "both"}:
            return None
        if "both" in said or (None in said and (imaged >= _BOTH or "both" in imaged)):
            return "both breasts are concerned. Give each its own row, with a side column."
        if image.side in _BOTH or said >= _BOTH or said == {None}:
            return None
        if (imaged | said) >= _BOTH or image.side == "both":
            return "both breasts were imaged, and the images do not say which they show."
        if not by_study:
            return (
                "the images do not say which breast they show. Add an accession column or, if "
                "only one breast was imaged, --column side=."
            )
        return None

    def _doubt(
        self, image: Tags, rows: Sequence[int], *, by_study: bool, repeated: bool
    ) -> str | None:
        first = self._rows[rows[0]]
        if repeated:
            return "joined to several studies of one breast. Check that they show one lesion."
        if first.side and not image.side:
            return "the images do not say which breast they show. Check that it is the row's."
        if not by_study and not first.side:
            return "joined by patient alone. Check that only one breast was imaged."
        if first.patient and image.patient and not self.shares_patients:
            return "no patient id is the same as in the images. Check that the sheet is theirs."
        return None


def _studies_of_breast(image: Tags, seen: set[Tags]) -> int:
    return len({one.accession or one.study for one in seen if {one.side, image.side} != _BOTH})


def _bare(id_: str) -> str:
    return re.sub(r"\W", "", id_).lstrip("0")


def _key(id_: str | None) -> str | None:
    return unicodedata.normalize("NFKC", id_).casefold() if id_ else None


def _keys(tags: Tags) -> Tags:
    return Tags(
        patient=_key(tags.patient),
        accession=_key(tags.accession),
        side=tags.side,
        study=tags.study,
    )
