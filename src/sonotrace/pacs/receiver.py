"""The storage SCP. It answers "success" only for an image that is safe in the spool."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pydicom import Dataset, uid
from pynetdicom import evt
from pynetdicom.presentation import VerificationPresentationContexts

from sonotrace.errors import SonotraceError
from sonotrace.imaging.dicom.jpeg import DECODER_DEPENDENCIES
from sonotrace.pacs.entity import NO_DELAY, application_entity
from sonotrace.pacs.peers import Door
from sonotrace.pacs.spool import Spool
from sonotrace.progress import log

# pynetdicom holds an image in memory until all of it has come.
MOST_BYTES = 2**30

_CLASSES = (
    uid.UltrasoundImageStorage,
    uid.UltrasoundMultiFrameImageStorage,
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
    uid.MultiFrameTrueColorSecondaryCaptureImageStorage,
    # An archive that routes our report back would try for ever if it were refused.
    uid.ComprehensiveSRStorage,
)
_LOSSY = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit, uid.JPEGLSNearLossless)
_MAYBE_LOSSY = (uid.JPEG2000, uid.HTJ2K)
# The first that a caller offers is taken, so no caller is asked to compress with loss.
_SYNTAXES = (
    uid.ExplicitVRLittleEndian,
    uid.ImplicitVRLittleEndian,
    uid.ExplicitVRBigEndian,
    uid.DeflatedExplicitVRLittleEndian,
    uid.RLELossless,
    *sorted(DECODER_DEPENDENCIES, key=lambda syntax: syntax in _LOSSY + _MAYBE_LOSSY),
)
_SUCCESS, _OUT_OF_RESOURCES = 0x0000, 0xA700
# Result, source and reason of a rejection (DICOM PS3.8 9.3.4).
_UNKNOWN_CALLER, _UNKNOWN_CALLED = (1, 1, 3), (1, 1, 7)


@contextmanager
def receiving(door: Door, spool: Spool, arrived: Callable[[], None]) -> Iterator[int]:
    """Accept images while the block runs, and yield the port."""
    entity = application_entity(door.title)
    entity.supported_contexts = VerificationPresentationContexts
    for kind in _CLASSES:
        entity.add_supported_context(kind, list(_SYNTAXES))
    handlers: list[evt.EventHandlerType] = [
        NO_DELAY,
        (evt.EVT_REQUESTED, _admit, [door]),
        (evt.EVT_PDU_RECV, _bound),
        (evt.EVT_C_STORE, _store, [spool, arrived]),
    ]
    try:
        server = entity.start_server((door.host, door.port), block=False, evt_handlers=handlers)
    except (OSError, OverflowError) as error:
        raise SonotraceError(
            f"Cannot listen on {door.host}, port {door.port}: {error}. Choose another --port."
        ) from error
    assert server is not None
    try:
        yield server.server_address[1]
    finally:
        entity.shutdown()


def _admit(event: evt.Event, door: Door) -> None:
    peer = event.assoc.requestor
    assert peer.primitive is not None
    caller, called = peer.primitive.calling_ae_title, peer.primitive.called_ae_title
    if not door.admits(caller, peer.address):
        rejection, why = _UNKNOWN_CALLER, "it is not named by --caller"
    elif called != door.title:
        rejection, why = _UNKNOWN_CALLED, f"it called {called}, and this node is {door.title}"
    else:
        return
    log.warning("Turned away %s@%s: %s.", caller, peer.address, why)
    event.assoc.acse.send_reject(*rejection)
    event.assoc.kill()


def _bound(event: evt.Event) -> None:
    message = event.assoc.dimse.message
    if message and message.data_set and message.data_set.tell() > MOST_BYTES:
        log.warning("Broke off an image of over %d MiB. Send a shorter loop.", MOST_BYTES >> 20)
        event.assoc.dimse.message = None
        event.assoc.abort()


def _store(event: evt.Event, spool: Spool, arrived: Callable[[], None]) -> Dataset:
    reply, caller = Dataset(), event.assoc.requestor.ae_title
    try:
        image = spool.receive(event.encoded_dataset())
    except OSError as error:
        log.error("Refused an image from %s: %s. Make room, and resend it.", caller, error.strerror)
        reply.Status, reply.ErrorComment = _OUT_OF_RESOURCES, "The spool cannot take the image"
        return reply
    instance = str(event.file_meta.MediaStorageSOPInstanceUID)
    log.info("%s: received from %s, with the UID %a.", image.name, caller, instance)
    arrived()
    reply.Status = _SUCCESS
    return reply
