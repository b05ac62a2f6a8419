"""How large an input may be. Each limit is checked before any pixel is decoded."""

from sonotrace.imaging.scan import UnreadableError

MOST_BYTES = 4 * 2**30
MOST_PIXELS = 50_000_000
MOST_FRAMES = 10_000
# Lower than for DICOM, because a TIFF's pages can only be counted one by one.
MOST_PAGES = 2_000


def check_bytes(size: int) -> None:
    """Refuse an empty or oversized file."""
    if size == 0:
        raise UnreadableError("the file is empty; export or copy it again")
    if size > MOST_BYTES:
        raise UnreadableError(
            f"the file is over the limit of {MOST_BYTES >> 30} GiB; export a still or a short loop"
        )


def check_pixels(width: int, height: int) -> None:
    """Refuse an oversized frame."""
    if width * height > MOST_PIXELS:
        raise too_many_pixels()


def too_many_pixels() -> UnreadableError:
    """Return the refusal of an oversized frame."""
    return UnreadableError(
        f"the frame is over the limit of {MOST_PIXELS:,} pixels; export it at the scanner's size"
    )


def check_frames(count: int, most: int) -> None:
    """Refuse an overlong loop."""
    if count > most:
        raise UnreadableError(f"the file is over the limit of {most:,} frames; export a short loop")
