"""Opening a file, telling its kind by content, and putting every failure into plain words."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from sonotrace.errors import SonotraceError
from sonotrace.imaging.limits import check_bytes
from sonotrace.imaging.scan import UnreadableError

DAMAGED = "the file is damaged or cut short; export or copy it again"


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file within the size limit. Any failure inside the block is an `UnreadableError`."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableError("not a file, nor a folder that can be listed; check the path")
        check_bytes(status.st_size)
        with path.open("rb") as file:
            yield file
    except SonotraceError:
        raise
    except FileNotFoundError, NotADirectoryError:
        raise UnreadableError("there is no such file; check the path") from None
    except PermissionError:
        raise UnreadableError("permission to read is denied; ask the owner for it") from None
    except Exception:
        # Decoders raise every kind of exception, and their messages can quote a patient's tags.
        raise UnreadableError(DAMAGED) from None


def is_dicom(file: BinaryIO) -> bool:
    """Tell DICOM by its marker or, as old archives omit that, by its first element."""
    start = file.read(132)
    file.seek(0)
    if start[128:] == b"DICM":
        return True
    first_tag = start[:2] in (b"\x02\x00", b"\x08\x00") and start[3:4] == b"\x00"
    return first_tag and (start[4:6] in (b"UL", b"CS", b"UI", b"OB") or start[5:8] == bytes(3))
