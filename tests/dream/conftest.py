import os

import pytest

from tests.support.dreaming import Nights
from tests.support.model_server import ModelServer


@pytest.fixture(autouse=True)
def _no_model_from_the_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("ANTHROPIC_", "OPENAI_")):
            monkeypatch.delenv(name)


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def nights(life, server):
    return Nights(life, server)


@pytest.fixture(params=["anthropic", "openai"])
def provider(request, nights):
    nights.choose(request.param)
    return request.param
