"""UIDs that follow from what they name, so that the same work never makes a second object."""

import uuid

from pydicom.uid import UID

_NAMESPACE = uuid.UUID("6f0b5c0e-3d5a-4f43-9d55-0c1f7e6a2b19")


def derived_uid(*parts: object) -> UID:
    """Return a UID under the root for UUIDs (DICOM PS3.5 B.2)."""
    return UID(f"2.25.{uuid.uuid5(_NAMESPACE, ascii(parts)).int}")
