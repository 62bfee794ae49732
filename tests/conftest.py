import os

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--tgi", action="append", default=[], help="a TGI server to test against")


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path):
    """Tests neither use the developer's model and keys nor add to their saved runs."""
    for name in [name for name in os.environ if name.startswith("COVE_") and name != "COVE_CACHE"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("COVE_RUNS", str(tmp_path / "runs"))
