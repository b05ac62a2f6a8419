"""What both ends of the node's DICOM connections share."""

import logging
import socket

from pynetdicom import AE, evt

# It logs several lines for every association. The node says what matters, once.
logging.getLogger("pynetdicom").propagate = False

_SILENT_SECONDS = 30


def application_entity(title: str) -> AE:
    """Return an application entity that waits for no peer for ever."""
    entity = AE(title)
    entity.connection_timeout = 10
    entity.maximum_pdu_size = 2**17
    return entity


def _no_delay(event: evt.Event) -> None:
    if (link := event.assoc.dul.socket) and link.socket:
        # None of pynetdicom's own timeouts ends a read or a write that stalls within a PDU.
        link.socket.settimeout(_SILENT_SECONDS)
        # Otherwise the end of each message waits some 40 ms for its start to be acknowledged.
        link.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


NO_DELAY = (evt.EVT_CONN_OPEN, _no_delay)
