"""The reader's work as a cohort: a table, and the images that it names."""

import io
from collections.abc import Iterator
from typing import IO
from zipfile import ZipFile

from PIL import Image

from sonotrace.cohort.reading.identity import tags_of
from sonotrace.errors import SonotraceError
from sonotrace.imaging import UnreadableError
from sonotrace.imaging.finder import SUFFIXES
from sonotrace.inference.still import read_still
from sonotrace.lexicon import CONCEPTS
from sonotrace.service.desk import Desk
from sonotrace.service.review import Review
from sonotrace.service.worklist import Entry
from sonotrace.storage import write_rows

_COLUMNS = (
    *("image", "source", "label", "patient", "accession", "side", "site", "scanner"),
    *("box", *CONCEPTS),
)


def write_export(file: IO[bytes], desk: Desk, entries: list[Entry]) -> None:
    """Write a ZIP archive of `cohort.csv` and `images/`. Every label is left empty."""
    reviewed = {digest: (entry, review) for digest, entry, review in _reviewed(desk, entries)}
    if not reviewed:
        raise SonotraceError("There is nothing to export. Set a descriptor or draw a box first.")
    with ZipFile(file, "w", strict_timestamps=False) as archive:
        rows = [_add(archive, digest, *work) for digest, work in reviewed.items()]
        table = io.StringIO()
        write_rows(table, _COLUMNS, rows)
        archive.writestr("cohort.csv", table.getvalue())


def _reviewed(desk: Desk, entries: list[Entry]) -> Iterator[tuple[str, Entry, Review]]:
    for entry in entries:
        try:
            digest = entry.digest()
        except UnreadableError as error:
            if entry in desk.latest and desk.latest[entry].review.teaches:
                raise SonotraceError(f"{entry.name} cannot be exported: {error}.") from error
            continue
        history = desk.store.history(digest)
        if history and history[-1].teaches:
            yield digest, entry, history[-1]


def _add(archive: ZipFile, digest: str, entry: Entry, review: Review) -> dict[str, object]:
    image, box, source = f"images/{digest[:16]}", review.pointer.box, entry.name
    still = read_still(entry.path, review.place.frame)
    if still.file.count == 1 and len(still.panes()) == 1:
        image += next((end for end in SUFFIXES if entry.name.lower().endswith(end)), "")
        archive.write(entry.path, image)
    else:
        # Training would take the middle frame and the first pane, not the ones described.
        (scan,) = still.panes(review.place.pane)
        image += ".png"
        source += f", frame {scan.frame + 1}, pane {scan.pane + 1}"
        box = box and box._replace(x=box.x - scan.origin[0], y=box.y - scan.origin[1])
        with archive.open(image, "w") as picture:
            Image.fromarray(scan.pixels).save(picture, "PNG")
    tags = tags_of(entry.path)
    return {
        "image": image,
        "source": source,
        "patient": tags.patient,
        "accession": tags.accession,
        "side": tags.side,
        "site": tags.site,
        "scanner": tags.scanner,
        "box": " ".join(f"{side:g}" for side in box or ()),
        **review.descriptors,
    }
