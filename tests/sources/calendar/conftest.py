import pytest
import trustme

from memcal_tui.clock import FixedClock
from memcal_tui.sources.base import Context
from tests.support.web_servers import web  # noqa: F401


@pytest.fixture
def context():
    def make(secret, timeout=30.0):
        clock = FixedClock("2027-03-04T12:00", "America/New_York")
        return Context(
            name="cal", clock=clock, secret=lambda: secret, history_before=0, timeout=timeout
        )

    return make


@pytest.fixture
def trusted(tmp_path, monkeypatch):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    return authority
