"""Self-contained HTML pages: one look, and users' text always escaped."""

from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined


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
