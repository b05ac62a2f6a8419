"""Validated, frozen objects, and the versioned JSON files that hold them."""

import json
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from sonotrace.errors import SonotraceError


class Frozen(BaseModel):
    """Settings that are checked once and never change."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


def read_record[Record: Frozen](path: Path, kind: type[Record], remedy: str) -> Record:
    """Read a file whose `format` must be the default of that field in `kind`."""
    known = kind.model_fields["format"].default
    try:
        fields = json.loads(path.read_bytes())
        if fields["format"] != known:
            raise SonotraceError(
                f"{path} is in format {fields['format']}, and this sonotrace reads format "
                f"{known}. Upgrade sonotrace."
            )
        return kind.model_validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        raise SonotraceError(f"{path} is damaged. Restore it, or {remedy}.") from error
