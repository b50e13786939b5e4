import pytest

from tests.support.dreaming import Nights
from tests.support.model_server import ModelServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def nights(life, server):
    return Nights(life, server)
