from contextlib import contextmanager

import pytest
from pacs import clinic

import sonotrace
from sonotrace.pacs.node import Node
from sonotrace.pacs.peers import Archive, Door
from sonotrace.pacs.spool import Spool


@pytest.fixture(scope="session")
def predictor(model):
    return sonotrace.Predictor(model)


@pytest.fixture
def archive():
    """An archive that is down until it is started."""
    archive = clinic.Archive()
    yield archive
    archive.stop()


@pytest.fixture
def spool(tmp_path):
    return Spool(tmp_path / "spool", 2**30)


@pytest.fixture
def node(predictor, archive, spool):
    """Run a node in this process, and yield its port."""

    @contextmanager
    def running(callers=(), spool=spool, address=archive.address):
        door = Door.parse("SONOTRACE", "127.0.0.1", 0, callers)
        with Node(door, Archive.parse(address), spool, predictor).running() as port:
            yield port

    return running
