import pytest

from tests.support.integrity import assert_whole


@pytest.fixture(autouse=True)
def _stays_whole(life):
    yield
    assert_whole(life.home)
