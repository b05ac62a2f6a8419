"""What a user can say about how their data is to be read."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict, field_validator

from sonotrace.cohort.tables.columns import COLUMNS, plain
from sonotrace.errors import SonotraceError


class ReadOptions(BaseModel):
    """Each field is the command-line option of the same name.

    Attributes:
        labels: A pathology sheet to join to a folder of images.
        reports: A sheet or folder of reports to join to the images.
        label_map: A table of two columns: a sheet's word for a diagnosis, and its label.
        column: Choices such as "label=Final diagnosis". "site=" reads no column as the site.
        sheet: The worksheet to read in each workbook, where several would do.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    labels: Path | None = None
    reports: Path | None = None
    label_map: Path | None = None
    column: tuple[str, ...] = ()
    sheet: tuple[str, ...] = ()

    @field_validator("column")
    @classmethod
    def _name_known_columns(cls, choices: tuple[str, ...]) -> tuple[str, ...]:
        for choice in choices:
            name, equals, _ = choice.partition("=")
            if not equals or plain(name) not in map(plain, COLUMNS):
                raise SonotraceError(
                    f'--column "{choice}" is not understood. Write --column NAME=HEADING, '
                    f"where NAME is one of {', '.join(COLUMNS)}."
                )
        return choices

    def headings(self, column: str) -> list[str]:
        """Return the headings chosen for a column. An empty one means that it may go unread."""
        choices = (choice.partition("=") for choice in self.column)
        return [heading.strip() for name, _, heading in choices if plain(name) == plain(column)]
