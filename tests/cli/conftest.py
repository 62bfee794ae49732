import pytest

from tests.scripted import Scripted
from tests.standin import StandIn


@pytest.fixture
def model():
    return Scripted()


@pytest.fixture
def server(model, monkeypatch, tmp_path):
    """A stand-in that commands use by default, run from an empty folder."""
    with StandIn(model.respond) as server:
        monkeypatch.setenv("COVE_MODEL", f"tgi:{server.url}")
        monkeypatch.setenv("COLUMNS", "100")
        monkeypatch.chdir(tmp_path)
        yield server
