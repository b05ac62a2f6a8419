"""A sheet's words for a diagnosis, as labels. Anything but the plainest takes a label map."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from sonotrace.cohort.case import Label
from sonotrace.cohort.tables.columns import plain
from sonotrace.cohort.tables.rows import Table
from sonotrace.cohort.tables.sheet import read_sheets
from sonotrace.cohort.tables.wording import is_term, refuse, rows_in_words
from sonotrace.errors import SonotraceError

LabelMap = Mapping[str, Label | None]
"""Labels by the sheet's word. None leaves a row out."""

_MOST_DRAFTED = 200
_WORDS: LabelMap = {
    **{label.value: label for label in Label},
    "b": Label.BENIGN,
    "m": Label.MALIGNANT,
    **dict.fromkeys(("", "-", "?", "na", "n/a", "#n/a", "nan", "null", "exclude")),
}
_DIGITS: LabelMap = {"0": Label.BENIGN, "1": Label.MALIGNANT}
_ANSWERS: LabelMap = {
    **dict.fromkeys(("no", "n", "false"), Label.BENIGN),
    **dict.fromkeys(("yes", "y", "true"), Label.MALIGNANT),
}
# Only the draft uses these. B1, B3, B4 and lobular neoplasia are the study's own decision.
_SUGGESTIONS = {
    Label.BENIGN: r"b2|fibroadenoma|(simple )?cyst|fibrocystic changes?|fat necrosis|lipoma",
    Label.MALIGNANT: r"b5[abc]?|idc|ilc|dcis|ductal carcinoma in situ|"
    r"invasive (ductal |lobular )?carcinoma",
}


def read_labels(table: Table, label_map: Path | None) -> list[Label | None]:
    """Return each row's label, or None where it is empty or mapped to "exclude"."""
    words = [_word(row["label"]) for row in table.rows]
    mapped = _read_map(label_map) if label_map else {}
    known = {**_WORDS, **_implied(plain(table.headings["label"]), {*words}), **mapped}
    unknown: dict[str, list[int]] = defaultdict(list)
    spellings = {}
    for row, word in zip(table.rows, words, strict=True):
        if word not in known:
            unknown[word].append(row.number)
            spellings[word] = row["label"]
    if unknown:
        raise _draft(table, {spellings[word]: rows for word, rows in unknown.items()}, label_map)
    return [known[word] for word in words]


def _word(cell: str) -> str:
    return re.sub(r"^(\d+)[.,]0+$", r"\1", " ".join(cell.casefold().split()))


def _implied(heading: str, words: set[str]) -> LabelMap:
    """Return the meaning of 0, 1, yes and no, where the heading and the other rows leave one."""
    if heading != "benignmalignant" and re.search(r"benign|normal|[01]|non|not|free", heading):
        return {}
    other_numbers = any(re.fullmatch(r"-?\d+", word) for word in words - _DIGITS.keys())
    asks = re.search(r"malignan|cancer", heading) and "benign" not in heading
    return {**({} if other_numbers else _DIGITS), **(_ANSWERS if asks else {})}


def _read_map(path: Path) -> LabelMap:
    readings = []
    for sheet in read_sheets(path):
        with suppress(SonotraceError):
            filled = ((n, [*filter(None, row), ""]) for n, row in enumerate(sheet.rows, start=1))
            pairs = [(number, cells[0], cells[1]) for number, cells in filled if cells[0]]
            readings.append([(number, left, _word(right)) for number, left, right in pairs])
            readings.append(
                [(number, right, _word(left)) for number, left, right in pairs if right]
            )
    rows = max(readings, key=lambda rows: sum(_is_label(row[2]) for row in rows), default=[])
    first = next((at for at, row in enumerate(rows) if _is_label(row[2])), None)
    if first is None:
        raise SonotraceError(
            f"{path} is not a label map. Give it two columns: a value of the sheet, and benign, "
            "malignant, normal or exclude."
        )
    labels: dict[str, Label | None] = {}
    faults = []
    for number, value, label in rows[first:]:
        if label and not _is_label(label):
            faults.append(f"{path.name}, row {number}: use benign, malignant, normal or exclude.")
        elif label and labels.setdefault(_word(value), _WORDS[label]) != _WORDS[label]:
            faults.append(f"{path.name}, row {number}: a row above gives another label. Keep one.")
    refuse(faults)
    return labels


def _is_label(word: str) -> bool:
    return _WORDS.get(word) is not None or word == "exclude"


def _draft(table: Table, unknown: Mapping[str, list[int]], map_: Path | None) -> SonotraceError:
    numbers = [number for rows in unknown.values() for number in rows]
    message = (
        f'{table.path.name}, {rows_in_words(numbers, 10)}: "{table.headings["label"]}" is not '
        "benign, malignant or normal."
    )
    terms = sorted(filter(is_term, unknown), key=_word)
    if len(terms) <= len(unknown) / 2 or len(terms) > _MOST_DRAFTED:
        return SonotraceError(
            f"{message} It holds free text. Write a label there, or name a column of short "
            "diagnoses with --column label=HEADING."
        )
    if long := [number for cell in unknown.keys() - terms for number in unknown[cell]]:
        message += f" Shorten the free text in {rows_in_words(long, 10)}."
    draft = io.StringIO()
    writer = csv.writer(draft, lineterminator="\n")
    writer.writerow(("value", "label"))
    for term in terms:
        fits = (label for label, words in _SUGGESTIONS.items() if re.fullmatch(words, _word(term)))
        writer.writerow((term, next(fits, "")))
    where = f"add the rows to {map_.name}" if map_ else "save it and give it as --label-map FILE"
    return SonotraceError(
        f"{message} Check this draft, give each value one of those labels or exclude, and "
        f"{where}:\n\n{draft.getvalue().rstrip()}"
    )
