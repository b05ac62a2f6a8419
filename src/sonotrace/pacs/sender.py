"""The storage SCU. A result leaves the spool only once the archive says that it has it."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from pydicom import dcmread, uid
from pynetdicom.association import Association
from pynetdicom.status import STATUS_SUCCESS, STATUS_WARNING, code_to_category

from sonotrace.pacs.entity import NO_DELAY, application_entity
from sonotrace.pacs.peers import Archive
from sonotrace.pacs.spool import Spool
from sonotrace.progress import count, log

_DUPLICATE = 0x0111
_LONGEST_OUTAGE_WAIT, _LONGEST_REFUSAL_WAIT = 30, 600


@dataclass
class _Wait:
    """A pause that doubles with each failure, up to `longest` seconds."""

    longest: float
    seconds: float = 0
    until: float = 0

    @property
    def over(self) -> bool:
        return time.monotonic() >= self.until

    def lengthen(self) -> None:
        self.seconds = min(max(2 * self.seconds, 1), self.longest)
        self.until = time.monotonic() + self.seconds


class Sender:
    """Delivers results, and gives up on none. One that is refused holds up no other."""

    def __init__(self, title: str, archive: Archive, spool: Spool) -> None:
        self._archive, self._spool = archive, spool
        self._entity = application_entity(title)
        for kind in (uid.ComprehensiveSRStorage, uid.SecondaryCaptureImageStorage):
            syntaxes = [uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian]
            self._entity.add_requested_context(kind, syntaxes)
        self._outage = _Wait(_LONGEST_OUTAGE_WAIT)
        self._refused: dict[Path, _Wait] = {}

    def send_due(self, stopping: Callable[[], bool]) -> None:
        """Offer the archive every result that is not waiting out a failure."""
        if not self._outage.over:
            return
        due = [r for r in self._spool.results() if r not in self._refused or self._refused[r].over]
        if not due or not (association := self._connect(len(due))):
            return
        try:
            for result in due:
                if association.is_established and not stopping():
                    self._send(association, result)
        finally:
            association.release()

    def _connect(self, waiting: int) -> Association | None:
        archive = self._archive
        try:
            association = self._entity.associate(
                archive.host, archive.port, ae_title=archive.title, evt_handlers=[NO_DELAY]
            )
        except OSError, UnicodeError:
            fault = "cannot be found. Check its host name"
        else:
            if association.is_established:
                self._outage = _Wait(_LONGEST_OUTAGE_WAIT)
                return association
            if association.is_rejected:
                fault = f"turns {self._entity.ae_title} away. Check both AE titles there"
            elif association.rejected_contexts:
                fault = "takes neither structured reports nor secondary captures"
            else:
                fault = "does not answer"
        self._outage.lengthen()
        kept, seconds = count(waiting, "result"), self._outage.seconds
        log.warning(
            "The archive %s, %s. Keeping %s; next try in %d s.", archive, fault, kept, seconds
        )
        return None

    def _send(self, association: Association, result: Path) -> None:
        if fault := _offer(association, result):
            wait = self._refused.setdefault(result, _Wait(_LONGEST_REFUSAL_WAIT))
            wait.lengthen()
            log.warning("%s: not sent, as %s. Next try in %d s.", result.name, fault, wait.seconds)
        else:
            self._spool.delivered(result)
            self._refused.pop(result, None)
            log.info("%s: sent to %s.", result.name, self._archive.title)


def _offer(association: Association, result: Path) -> str | None:
    """Send one result, and return what went wrong, if anything."""
    try:
        dataset = dcmread(result)
        kind = dataset.SOPClassUID
    except Exception:  # A damaged file fails in pydicom with errors of many types.
        return "it cannot be read; remove it from the spool, and send its image again"
    if all(context.abstract_syntax != kind for context in association.accepted_contexts):
        return f"the archive does not take {kind.name}"
    try:
        status = association.send_c_store(dataset).get("Status")
    except RuntimeError, ValueError, AttributeError:
        status = None
    if status is None:
        # pynetdicom is slow to notice, and would let the next result wait out its timeout.
        association.abort()
        return "the transfer was broken off"
    if status == _DUPLICATE or code_to_category(status) in (STATUS_SUCCESS, STATUS_WARNING):
        return None
    return f"the archive refused it with status {status:04X}"
