"""Self-contained HTML pages: one look, and users' text always escaped."""

import base64
from io import BytesIO
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from PIL import Image


def jpeg_url(picture: Image.Image, quality: int) -> str:
    """Return a picture as a data URL, so that a page needs no file beside it."""
    encoded = BytesIO()
    picture.save(encoded, "JPEG", quality=quality)
    return f"data:image/jpeg;base64,{base64.b64encode(encoded.getvalue()).decode()}"


def write_page(path: Path, package: str, template: str, **context: object) -> None:
    """Render a template that lies in `package` and extends `page.html`."""
    environment = Environment(
        loader=ChoiceLoader([PackageLoader(package, "."), PackageLoader(__name__, ".")]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = environment.get_template(template).render(**context)
    path.write_text(page, encoding="utf-8", errors="backslashreplace")
