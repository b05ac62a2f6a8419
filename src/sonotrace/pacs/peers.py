"""Who the node is, who may call it, and where its results go."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Self

from sonotrace.errors import SonotraceError

# Up to 16 printable ASCII characters but the backslash (DICOM PS3.5 6.2), without padding.
_TITLE = r"(?! )[ -\[\]-~]{1,16}(?<! )"
_LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Archive:
    """The storage node that results are sent to."""

    title: str
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        found = re.fullmatch(rf"({_TITLE})@(?:\[([\w:.%]+)\]|([\w-]+(?:\.[\w-]+)*)):(\d+)", text)
        if not found or not 0 < int(found[4]) < 2**16:
            raise SonotraceError(
                f'--archive "{text}" is not an AE title, a host and a port. '
                "Write it as PACS@192.0.2.10:104."
            )
        return cls(found[1], found[2] or found[3], int(found[4]))

    def __str__(self) -> str:
        return f"{self.title} at {self.host}, port {self.port}"


@dataclass(frozen=True)
class Caller:
    """An AE title and where it calls from. A title alone proves nothing: anyone can type it."""

    title: str
    network: IPv4Network | IPv6Network

    @classmethod
    def parse(cls, text: str) -> Self:
        if found := re.fullmatch(rf"({_TITLE})@([^@]+)", text):
            with suppress(ValueError):
                return cls(found[1], ip_network(found[2]))
        raise SonotraceError(
            f'--caller "{text}" is not an AE title and an IP address or network. '
            "Write it as US1@192.0.2.21 or US1@192.0.2.0/24."
        )


@dataclass(frozen=True)
class Door:
    """Where the node listens, and whom it lets in.

    Attributes:
        title: The node's AE title.
        host: The address to listen on.
        port: The port. 0 takes any free one.
        callers: Who may call. With none, anything on this machine may.
    """

    title: str
    host: str
    port: int
    callers: tuple[Caller, ...]

    @classmethod
    def parse(cls, title: str, host: str | None, port: int, callers: Sequence[str]) -> Self:
        """Without a `host`, listen beyond loopback only if a caller is there."""
        if not re.fullmatch(_TITLE, title):
            raise SonotraceError(
                f'--title "{title}" is not an AE title. Use 1 to 16 ASCII letters or digits.'
            )
        known = tuple(map(Caller.parse, callers))
        if host is None:
            host = _LOOPBACK if all(c.network.is_loopback for c in known) else "0.0.0.0"
        try:
            address = ip_address(_LOOPBACK if host == "localhost" else host)
        except ValueError:
            raise SonotraceError(
                f'--host "{host}" is not an IP address. Give one of this machine\'s.'
            ) from None
        if not known and not address.is_loopback:
            raise SonotraceError(
                "Other machines could send to this node, so it needs to know which. "
                "Name each with --caller TITLE@ADDRESS."
            )
        return cls(title, str(address), port, known)

    def admits(self, title: str, host: str) -> bool:
        address = ip_address(host)
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        if not self.callers:
            return address.is_loopback
        return any(title == caller.title and address in caller.network for caller in self.callers)
