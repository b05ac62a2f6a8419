import errno
import os
import shutil
import socket
import stat
import time
from pathlib import Path
from threading import Event

import imagecodecs
import pytest
from pacs.clinic import SC, SR, calling, eventually, phantom, referred, scan, store
from pydicom import dcmread, uid
from pynetdicom.sop_class import Verification

from sonotrace import Predictor, SonotraceError
from sonotrace.imaging.dicom.header import silence_pydicom
from sonotrace.pacs import entity, receiver
from sonotrace.pacs import node as node_module
from sonotrace.pacs.spool import Spool


def settle(spool):
    eventually(lambda: not spool.images() and not spool.results())


def test_a_resend_makes_no_second_result_but_other_pixels_do(node, archive, spool, tmp_path):
    archive.start(syntax=uid.ImplicitVRLittleEndian)
    same = {"SOPInstanceUID": "2.25.3"}
    packed = {"syntax": uid.JPEGLSLossless, "encode": imagecodecs.jpegls_encode}
    with node() as port:
        assert store(port, scan(tmp_path / "a", **same)) == 0
        settle(spool)
    with node() as port:
        assert (
            store(port, tmp_path / "a") == store(port, scan(tmp_path / "b", **same, **packed)) == 0
        )
        settle(spool)
        assert sorted(result.SOPClassUID for result in archive.taken) == [SC, SR]

        assert store(port, scan(tmp_path / "c", [phantom(2)[0]], **same)) == 0
        settle(spool)
    assert len({result.SOPInstanceUID for result in archive.taken}) == 4
    assert {referred(result) for result in archive.taken} == {"2.25.3"}


@pytest.mark.parametrize(
    ("syntax", "encode"),
    [
        (uid.JPEGBaseline8Bit, imagecodecs.jpeg8_encode),
        (uid.JPEG2000Lossless, lambda frame: imagecodecs.jpeg2k_encode(frame, codecformat="J2K")),
        (uid.DeflatedExplicitVRLittleEndian, None),
        (uid.ExplicitVRBigEndian, None),
    ],
)
def test_other_encodings_are_taken_as_they_come(node, archive, spool, tmp_path, syntax, encode):
    archive.start()
    with node() as port:
        assert store(port, scan(tmp_path / "a", syntax=syntax, encode=encode)) == 0
        settle(spool)
    assert [result.PatientID for result in archive.taken] == ["P-17", "P-17"]


def test_no_caller_is_asked_to_compress_with_loss(node):
    offered = [uid.JPEGBaseline8Bit, uid.JPEG2000, uid.JPEG2000Lossless]
    with node() as port, calling(port, uid.UltrasoundImageStorage, offered) as link:
        assert link.accepted_contexts[0].transfer_syntax == [uid.JPEG2000Lossless]


def test_own_results_and_other_organs_are_acknowledged_and_dropped(node, archive, spool, tmp_path):
    archive.start()
    with node() as port:
        store(port, scan(tmp_path / "a"))
        settle(spool)
        for result in archive.taken[:]:
            result.ensure_file_meta()
            result.file_meta.TransferSyntaxUID = uid.ExplicitVRLittleEndian
            assert store(port, result) == 0
        assert store(port, scan(tmp_path / "b", BodyPartExamined="THYROID")) == 0
        settle(spool)
    assert (archive.offers, list(spool.failed.iterdir())) == (2, [])


@pytest.mark.filterwarnings("ignore")
def test_a_uid_is_never_a_file_name_and_the_spool_is_private(node, spool, tmp_path):
    silence_pydicom()
    with node() as port:
        assert store(port, scan(tmp_path / "a", SOPInstanceUID="../../escaped")) == 0
        eventually(lambda: len(spool.results()) == 2)
    assert {referred(dcmread(file)) for file in spool.results()} == {"../../escaped"}
    assert not list(tmp_path.rglob("*escaped*"))
    kept = [tmp_path / "spool", *(tmp_path / "spool").rglob("*")]
    assert [path for path in kept if path.stat().st_mode & 0o077] == []


def test_an_image_and_its_name_are_on_disk_before_it_is_acknowledged(node, tmp_path, monkeypatch):
    flushed, fsync, image = [], os.fsync, scan(tmp_path / "a")

    def slow_fsync(handle):
        time.sleep(0.2)
        fsync(handle)
        flushed.append(stat.S_ISDIR(os.fstat(handle).st_mode))

    with node() as port:
        monkeypatch.setattr(Spool, "images", lambda _: [])
        monkeypatch.setattr(os, "fsync", slow_fsync)
        with calling(port, uid.UltrasoundImageStorage, uid.ExplicitVRLittleEndian) as link:
            assert link.send_c_store(image).Status == 0
            assert flushed == [False, True]


def test_results_wait_out_an_outage_and_a_restart(node, archive, spool, tmp_path, caplog):
    with node() as port:
        store(port, scan(tmp_path / "a"))
        eventually(lambda: len(spool.results()) == 2)
    caplog.clear()
    with node():
        eventually(lambda: "does not answer. Keeping 2 results" in caplog.text)
        archive.start()
        settle(spool)
    assert len(archive.taken) == 2


@pytest.mark.parametrize("refusal", [0xA700, 0xC000, "abort"])
def test_a_refused_result_is_kept_and_holds_up_no_other(node, archive, spool, tmp_path, refusal):
    def answer(event):
        if event.request.AffectedSOPClassUID != SR:
            return 0
        if refusal == "abort":
            event.assoc.abort()
            return 0xC000
        return refusal

    archive.answer = answer
    archive.start()
    with node() as port:
        store(port, scan(tmp_path / "a"))
        eventually(lambda: archive.taken and len(spool.results()) == 1)
        archive.answer = lambda event: 0
        settle(spool)
    assert [result.SOPClassUID for result in archive.taken] == [SC, SR]


def test_an_archive_that_takes_no_reports_gets_the_captures(node, archive, spool, tmp_path, caplog):
    archive.start(kinds=[SC])
    with node() as port:
        store(port, scan(tmp_path / "a"))
        eventually(lambda: archive.taken)
    assert [file.name[:2] for file in spool.results()] == ["SR"]
    assert "does not take Comprehensive SR" in caplog.text


@pytest.mark.parametrize("status", [0xB000, 0x0111])
def test_coercion_and_already_there_count_as_delivered(node, archive, spool, tmp_path, status):
    archive.answer = lambda event: status
    archive.start()
    with node() as port:
        store(port, scan(tmp_path / "a"))
        settle(spool)
    assert archive.offers == 2


def test_bad_files_are_set_aside_and_block_nothing(
    node, archive, spool, tmp_path, monkeypatch, caplog
):
    examine = Predictor.examine

    def fragile(self, image):
        if dcmread(image).PatientID == "odd":
            raise KeyError("Doe^Jane")
        return examine(self, image)

    monkeypatch.setattr(Predictor, "examine", fragile)
    with spool.held():
        scan(spool.incoming / "crashed.dcm+++++")
        scan(spool.incoming / "interrupted.dcm++++")
        (spool.outgoing / "damaged.dcm").write_bytes(b"nonsense")
        (spool.incoming / ".sonotrace-half").touch()
    archive.start()
    with node() as port:
        assert store(port, scan(tmp_path / "a", PixelData=bytes(100))) == 0
        assert store(port, scan(tmp_path / "b", PatientID="odd")) == 0
        assert store(port, scan(tmp_path / "c")) == 0
        eventually(lambda: len(archive.taken) == 4 and not list(spool.incoming.iterdir()))
        assert len(list(spool.failed.iterdir())) == 3
        assert "Doe" not in caplog.text

        (spool.failed / "crashed.dcm").rename(spool.incoming / "crashed.dcm")
        eventually(lambda: len(archive.taken) == 6)


def test_an_image_that_was_in_hand_at_a_crash_goes_last(spool):
    with spool.held():
        first, second = spool.receive(b"1"), spool.receive(b"2")
        os.utime(first, (0, 0))
        assert spool.images() == [first, second]
        with spool.trying(first) as marked:
            assert spool.images() == [second, marked]
        assert spool.images() == [first, second]


def test_a_full_disk_refuses_new_images_and_loses_no_old_one(
    node, archive, spool, tmp_path, monkeypatch, caplog
):
    full, write = Event(), Path.write_bytes

    def write_unless_full(path, content):
        write(path, content[:100] if full.is_set() else content)
        if full.is_set():
            raise OSError(errno.ENOSPC, "No space left on device")

    with spool.held():
        scan(spool.incoming / "acknowledged.dcm")
    monkeypatch.setattr(Path, "write_bytes", write_unless_full)
    monkeypatch.setattr(node_module, "_DISK_FAULT_SECONDS", 0.1)
    archive.start()
    full.set()
    with node() as port:
        assert store(port, scan(tmp_path / "a")) == 0xA700
        eventually(lambda: caplog.text.count("held up: No space left") > 5)
        full.clear()
        settle(spool)
    assert len(archive.taken) == 2
    assert [*spool.incoming.iterdir(), *spool.outgoing.iterdir(), *spool.failed.iterdir()] == []


def test_images_are_refused_before_the_disk_is_full(node, tmp_path, monkeypatch):
    usage = shutil.disk_usage(tmp_path)._replace(free=100 * 2**20)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    with node() as port:
        assert store(port, scan(tmp_path / "a")) == 0xA700


def test_a_spool_at_its_limit_refuses_images_until_it_drains(node, archive, tmp_path):
    small = Spool(tmp_path / "small", 100_000)
    with node(spool=small) as port:
        assert store(port, scan(tmp_path / "a")) == 0
        eventually(lambda: not small.images())
        assert store(port, scan(tmp_path / "b")) == 0xA700
        with pytest.raises(OSError, match="spool-limit"):
            small.queue([])
        archive.start()
        settle(small)
        assert store(port, tmp_path / "b") == 0


def test_an_oversized_image_is_broken_off(node, spool, tmp_path, monkeypatch):
    monkeypatch.setattr(receiver, "MOST_BYTES", 100_000)
    with node() as port:
        assert store(port, scan(tmp_path / "a", [phantom()[0]] * 10)) is None
        assert spool.images() == spool.results() == []
        assert store(port, scan(tmp_path / "b")) == 0


def test_deliveries_are_forgotten_after_thirty_days(node, spool):
    with spool.held():
        for days in (29, 31):
            (spool.sent / str(days)).touch()
            os.utime(spool.sent / str(days), (0, time.time() - days * 86_400))
    with node():
        eventually(lambda: not (spool.sent / "31").exists())
    assert (spool.sent / "29").exists()


def test_a_spool_has_one_node_and_nobody_elses_files(node, tmp_path):
    with node(), pytest.raises(SonotraceError, match="Another node"), node():
        pass
    (tmp_path / "mine/incoming").mkdir(parents=True)
    mine = Spool(tmp_path / "mine", 2**30)
    with pytest.raises(SonotraceError, match="holds other files"), node(spool=mine):
        pass
    (tmp_path / "spool/spool.json").write_text('{"format": 2}')
    with pytest.raises(SonotraceError, match="Upgrade sonotrace"), node():
        pass


def test_only_a_named_caller_at_its_own_address_is_let_in(node, tmp_path):
    image = scan(tmp_path / "a")
    with node(callers=["US1@127.0.0.1", "US2@127.0.0.8/30"]) as port:
        assert store(port, image, title="US1") == 0
        for who in ({"title": "US2"}, {"title": "US3"}, {"called": "ANOTHER"}):
            with calling(port, Verification, uid.ImplicitVRLittleEndian, **who) as link:
                assert link.is_rejected


# The start of a PDU of 1,000 bytes, from a machine that then drops off the network.
CUT_OFF = b"\x00\x00\x00\x03\xe8" + bytes(10)


def test_a_caller_that_falls_silent_part_way_is_hung_up_on(node, monkeypatch):
    monkeypatch.setattr(entity, "_SILENT_SECONDS", 0.2)
    with node() as port, socket.create_connection(("127.0.0.1", port), 20) as scanner:
        scanner.sendall(b"\x01" + CUT_OFF)
        assert scanner.recv(1) == b""


def test_an_archive_that_falls_silent_part_way_is_tried_again(node, archive, spool, monkeypatch):
    monkeypatch.setattr(entity, "_SILENT_SECONDS", 0.5)
    with spool.held():
        (spool.outgoing / "waiting.dcm").touch()
    with socket.create_server(("127.0.0.1", archive.port)) as frozen, node():
        frozen.settimeout(20)
        with frozen.accept()[0] as first:
            first.sendall(b"\x02" + CUT_OFF)
            with frozen.accept()[0] as second:
                assert second.recv(1) == b"\x01"
