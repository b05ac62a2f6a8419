"""What a user can say about how their data is to be read."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict


class ReadOptions(BaseModel):
    """Each field is the command-line option of the same name.

    Attributes:
        labels: A pathology sheet to join to a folder of images.
        reports: A sheet or folder of reports to join to the images.
        label_map: A table of two columns: a sheet's word for a diagnosis, and its label.
        column: Choices such as "label=Final diagnosis". "site=" reads no column as the site.
        sheet: The worksheets to read, where a workbook has several that would do.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    labels: Path | None = None
    reports: Path | None = None
    label_map: Path | None = None
    column: tuple[str, ...] = ()
    sheet: tuple[str, ...] = ()
