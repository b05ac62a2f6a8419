import select
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from service import bench, wire

from sonotrace.errors import SonotraceError
from sonotrace.inference.predictor import Predictor
from sonotrace.service.intake import MIB, Limits


@pytest.fixture
def form(picture):
    return wire.form(picture.read_bytes())


@pytest.fixture
def held(listen, monkeypatch):
    """An event, until which the service's one worker is busy. It is set before `listen` ends."""
    release, assess = threading.Event(), Predictor.assess
    monkeypatch.setattr("sonotrace.service.api.cores", lambda: 1)
    monkeypatch.setattr(Predictor, "assess", lambda *given: release.wait() and assess(*given))
    yield release
    release.set()


@pytest.mark.parametrize("declared", [True, False])
def test_an_upload_is_bounded_whether_or_not_it_declares_its_length(start, declared):
    form, reader = wire.form(bytes(3 * MIB)), start(limits=Limits(upload_mib=2))
    content = form if declared else iter([form])
    response = reader.post("/v1/predict", content=content, headers=wire.FORM)
    assert response.status_code == 413
    assert "limit of 2 MiB" in response.json()["detail"]


def test_only_an_upload_may_be_large(start):
    assert start().put("/review/scans/0/pointer", content=bytes(2 * MIB)).status_code == 413


def test_too_large_is_said_before_any_of_the_body_is_sent(listen):
    port = listen(limits=Limits(upload_mib=1))
    assert wire.Upload(port, bytes(2 * MIB), sent=0).answer()[0] == 413


def test_a_caller_who_sends_everything_before_listening_hears_the_refusal(listen):
    port = listen(limits=Limits(upload_mib=1))
    assert wire.Upload(port, bytes(32 * MIB), Connection="close").answer()[0] == 413


@pytest.mark.parametrize("path", ["/v1/predict", "/review/scans"])
def test_a_full_queue_refuses_before_the_body_and_then_recovers(listen, held, form, path):
    port = listen(limits=Limits(queue=2))
    admitted = [wire.Upload(port, form) for _ in range(2)]
    wire.until_queued(port, 2)
    refused = wire.Upload(port, form, sent=0, path=path)
    status, answer = refused.answer()
    assert (status, refused.response.headers["Retry-After"]) == (503, "1")
    assert "queue is full" in answer["detail"]
    assert '"status":"ok"' in wire.get(port, "/health")

    held.set()
    assert [upload.answer()[0] for upload in admitted] == [200, 200]
    wire.until_queued(port, 0)
    assert wire.Upload(port, form, path=path).answer()[0] == 200


def test_32_clients_each_get_their_own_answer_by_default(listen, held, picture):
    port, kinds = listen(), [(picture.read_bytes(), "ok"), (b"words", "unreadable")]

    def call(number):
        _, answer = wire.Upload(port, wire.form(kinds[number % 2][0], number)).answer()
        return answer["image"], answer["status"]

    with ThreadPoolExecutor(32) as clients:
        answers = clients.map(call, range(64))
        wire.until_queued(port, 32)
        held.set()
        assert list(answers) == [(str(number), kinds[number % 2][1]) for number in range(64)]


@pytest.mark.parametrize("trickles", [False, True])
def test_a_stalled_or_trickling_upload_loses_its_place(listen, form, trickles):
    port = listen(limits=Limits(queue=1, patience=0.5))
    slow = wire.Upload(port, form, sent=100)
    for at in range(100, 3000):
        if select.select([slow.sock], [], [], 0.02)[0]:
            break
        slow.send(form[at : at + trickles])
    else:
        pytest.fail("The upload was never refused.")
    status, answer = slow.answer()
    assert status == 408
    assert "too slowly" in answer["detail"]
    wire.until_queued(port, 0)


def test_a_steady_upload_may_take_longer_than_the_patience(listen):
    form, step = wire.form(bytes(MIB)), MIB // 25
    steady = wire.Upload(listen(limits=Limits(patience=2)), form, sent=0)
    for at in range(0, len(form), step):
        time.sleep(0.1)
        steady.send(form[at : at + step])
    assert steady.answer()[1]["status"] == "unreadable"


def test_waiting_in_the_queue_is_not_held_against_the_caller(listen, held, form):
    port = listen(limits=Limits(patience=1))
    waiting = [wire.Upload(port, form) for _ in range(2)]
    assert wire.Upload(port, form, sent=0).answer()[0] == 408
    held.set()
    for upload in waiting:
        assert upload.answer()[1]["probability"] == pytest.approx(bench.probability(), abs=1e-6)


@pytest.mark.parametrize("sent", [100, None])
def test_a_caller_who_leaves_gives_up_the_place_and_is_not_assessed(listen, held, form, sent):
    port = listen(limits=Limits(patience=600))
    first = wire.Upload(port, form)
    wire.until_queued(port, 1)
    leaver = wire.Upload(port, form, sent)
    wire.until_queued(port, 2)
    leaver.close()
    wire.until_queued(port, 1)
    held.set()
    assert first.answer()[0] == 200
    assert wire.measured(port, "sonotrace_predictions_total", "ok") == 1


@pytest.mark.parametrize("limit", ["queue", "upload_mib"])
def test_a_limit_that_would_refuse_everything_is_an_error(limit):
    with pytest.raises(SonotraceError, match="at least 1"):
        Limits(**{limit: 0})
