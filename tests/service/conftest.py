import pytest
from imaging.synthetic import save
from service import bench

from sonotrace.inference.predictor import Predictor
from sonotrace.service.access import Access
from sonotrace.service.app import make_app


@pytest.fixture
def start(tmp_path, monkeypatch):
    """Start a service on the bench network. Each start in a test shares one store."""

    def start(folder=None, card=bench.CARD, shade=50, **access):
        network = bench.Network(shade)
        monkeypatch.setattr("sonotrace.inference.predictor.Runtime", lambda *_: network)
        card.write(tmp_path)
        app = make_app(Predictor(tmp_path), tmp_path / "store", folder, Access(**access))
        return bench.Reader(app, base_url="http://127.0.0.1:8000")

    return start


@pytest.fixture
def picture(tmp_path):
    (tmp_path / "scans").mkdir()
    return save(tmp_path / "scans" / "a.png", bench.scan())
