import threading

import pytest
from imaging.synthetic import save
from service import bench

from sonotrace.inference.predictor import Predictor
from sonotrace.service.access import Access
from sonotrace.service.app import make_app
from sonotrace.service.intake import Limits
from sonotrace.service.server import _listen, _server


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start a service on the bench network. Each start in a test shares one store."""

    def start(folder=None, card=bench.CARD, shade=50, limits=None, **access):
        network = bench.Network(shade, card.preprocessing.zoom is not None)
        monkeypatch.setattr("sonotrace.inference.predictor.Runtime", lambda *_: network)
        card.write(tmp_path)
        store, limits = tmp_path / "store", limits or Limits()
        app = make_app(Predictor(tmp_path), store, folder, Access(**access), limits)
        return bench.Reader(app, base_url="http://127.0.0.1:8000")

    return start


@pytest.fixture
def listen(start):
    """Do as `start` does, but on a real socket, and return its port."""
    running = []

    def listen(*folder, **settings):
        listener, server = _listen("127.0.0.1", 0), _server(start(*folder, **settings).app)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        running.append((server, thread))
        return listener.getsockname()[1]

    yield listen
    for server, thread in running:
        server.should_exit = True
        thread.join()


@pytest.fixture
def picture(tmp_path):
    (tmp_path / "scans").mkdir()
    return save(tmp_path / "scans" / "a.png", bench.scan())
