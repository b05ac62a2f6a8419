"""Who may call the service."""

from dataclasses import dataclass, field
from secrets import compare_digest

from sonotrace.errors import SonotraceError

LOOPBACK = frozenset({"127.0.0.1", "::1", "localhost"})
_LEAST_TOKEN = 16


@dataclass(frozen=True)
class Access:
    """Where the service listens, and what it asks of a caller.

    Attributes:
        host: The address or name to listen on.
        token: A secret that every request must carry. Required beyond loopback.
        names: Other names by which callers know this machine.
    """

    host: str = "127.0.0.1"
    token: str | None = field(default=None, repr=False)
    names: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.token is None and (self.names or self.host not in LOOPBACK):
            raise SonotraceError(
                "Other machines could reach this service and its scans, so it needs a token. "
                f"Set SONOTRACE_TOKEN to a secret of at least {_LEAST_TOKEN} characters."
            )
        if self.token is not None and (len(self.token) < _LEAST_TOKEN or not self.token.isascii()):
            raise SonotraceError(
                f"The token is too weak. Use at least {_LEAST_TOKEN} random ASCII characters."
            )

    def knows(self, name: str) -> bool:
        """Say whether a Host header's name is this machine's."""
        return name in LOOPBACK | {known.lower() for known in (self.host, *self.names)}

    def admits(self, token: str) -> bool:
        return self.token is None or compare_digest(token.encode(), self.token.encode())
