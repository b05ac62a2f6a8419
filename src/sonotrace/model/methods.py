"""The methods by name: the built-in ones, and those of other packages."""

import inspect
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Any

from sonotrace.errors import SonotraceError
from sonotrace.model.baselines.cbm import Cbm
from sonotrace.model.baselines.cem import Cem
from sonotrace.model.baselines.direct import Direct
from sonotrace.model.baselines.explicd import Explicd
from sonotrace.model.baselines.mvp_cbm import MvpCbm
from sonotrace.model.baselines.pcbm import Pcbm
from sonotrace.model.baselines.resnet50 import ResNet50
from sonotrace.model.baselines.vlg_cbm import VlgCbm
from sonotrace.model.method import Method
from sonotrace.model.plain import Plain
from sonotrace.model.trace import Trace

METHODS: dict[str, type[Method[Any]]] = {
    "trace": Trace,
    "resnet50": ResNet50,
    "plain": Plain,
    "cbm": Cbm,
    "cem": Cem,
    "pcbm": Pcbm,
    "vlg-cbm": VlgCbm,
    "explicd": Explicd,
    "mvp-cbm": MvpCbm,
    "direct": Direct,
}

_GROUP = "sonotrace.methods"


def method_names() -> list[str]:
    """Return the built-in methods' names, then those that installed packages offer."""
    return [*METHODS, *sorted(entry_points(group=_GROUP).names - METHODS.keys())]


def names_a_method(name: str) -> bool:
    """Say, without importing anything, whether `name` is a method's or is `module:Class`."""
    module, _, attribute = name.partition(":")
    importable = all(map(str.isidentifier, [*module.split("."), attribute]))
    return name in METHODS or importable or name in method_names()


def find_method(name: str) -> type[Method[Any]]:
    """Return a method. Only training calls this: a model folder never makes anything import."""
    if name in METHODS:
        return METHODS[name]
    if not names_a_method(name):
        raise SonotraceError(
            f'There is no method "{name}". Use one of {", ".join(method_names())}, or module:Class.'
        )
    offered = entry_points(group=_GROUP)
    point = offered[name] if name in offered.names else EntryPoint(name, name, _GROUP)
    try:
        found = point.load()
    except (ImportError, AttributeError) as error:
        raise SonotraceError(
            f'The method "{name}" cannot be imported: {error}. Install its package, or put its '
            "folder on PYTHONPATH."
        ) from error
    if not (isinstance(found, type) and issubclass(found, Method)):
        raise SonotraceError(f'"{name}" is not a method. Subclass sonotrace.model.method.Method.')
    return found


def outside_source(name: str) -> bytes:
    """Return the file that defines another package's method, so that an edit makes a new run."""
    if name in METHODS:
        return b""
    file = getattr(inspect.getmodule(find_method(name)), "__file__", None)
    return Path(file).read_bytes() if file else b""
