import logging
import socket

import pytest
import trustme

from memcal_tui.errors import SourceError
from tests.support.imap import PASSWORD, USER


def test_every_secure_way_in_works_and_logs_no_secret(dovecot, connect, put, caplog):
    caplog.set_level(logging.DEBUG)
    put(dovecot, "Poker")
    caplog.clear()
    spaced = bytes.fromhex(dovecot.fingerprint()).hex(":").upper()
    for settings in (
        {},
        {"security": "starttls", "port": dovecot.plain_port},
        {"certificate": str(dovecot.root / "server.pem")},
        {"certificate": "", "fingerprint": spaced},
        {"security": "starttls", "port": dovecot.plain_port, "fingerprint": spaced},
        {"auth": "xoauth2"},
    ):
        assert connect(dovecot, **settings).topics() == ["Poker"]
    assert PASSWORD not in caplog.text
    assert "Poker" not in caplog.text


def test_a_password_with_any_characters_works(dovecot, connect):
    (dovecot.root / "users").write_text(f'{USER}:{{PLAIN}}pä"ß\\ wort\n')
    assert "Signed in" in connect(dovecot, password='pä"ß\\ wort').source.check()


def test_a_wrong_password_names_the_remedy(server, connect):
    with pytest.raises(SourceError, match=r"refused .* password.*app password") as caught:
        connect(server, password="hunter2").collect()
    assert "hunter2" not in str(caught.value)


def test_each_failure_to_connect_names_its_remedy(dovecot, connect, tmp_path):
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for settings, expected in (
            ({"certificate": ""}, "not trusted.*pin it"),
            ({"certificate": str(tmp_path / "other.pem")}, "not trusted"),
            (
                {"certificate": "", "security": "starttls", "port": dovecot.plain_port},
                "not trusted",
            ),
            ({"certificate": str(tmp_path / "absent.pem")}, "cannot be read.*PEM"),
            ({"fingerprint": "0" * 64}, f"not the pinned one.*{dovecot.fingerprint()}"),
            ({"port": dovecot.plain_port}, "port and security match"),
            ({"port": closed.getsockname()[1]}, "refused the connection|did not answer"),
            ({"auth": "xoauth2", "password": "stale"}, "token_command"),
        ):
            with pytest.raises(SourceError, match=expected):
                connect(dovecot, **settings).source.check()


def test_no_password_is_sent_when_starttls_is_missing(relay, connect):
    relay.on_answer = lambda line: line.replace(b" STARTTLS", b"")
    with pytest.raises(SourceError, match="does not offer STARTTLS"):
        connect(relay, security="starttls").collect()
    assert PASSWORD.encode() not in b"".join(relay.commands)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"host": "mail.invalid", "security": "none"}, "except on loopback"),
        ({"security": "none", "fingerprint": "0" * 64}, "needs encryption"),
        ({"fingerprint": "abc"}, "SHA-256"),
        ({"security": "ssl"}, "security"),
        ({"pasword": "x"}, "unknown field"),
        ({"port": 70000}, "port"),
    ],
)
def test_bad_settings_are_refused_before_connecting(connect, settings, expected):
    class Unreached:
        settings = {"host": "127.0.0.1", "user": USER}  # noqa: RUF012

    with pytest.raises(SourceError, match=rf"{expected}.*\[sources.mail\]"):
        connect(Unreached, **settings)
