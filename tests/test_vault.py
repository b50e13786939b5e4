import keyring
import pytest
from keyring.errors import KeyringLocked

from memcal_tui import secrets


@pytest.fixture
def vault(tmp_path):
    return secrets.Vault(tmp_path / secrets.FOLDER / "account")


@pytest.fixture
def entries(monkeypatch):
    held = {}
    monkeypatch.setattr(keyring, "get_password", lambda _, name: held.get(name))
    monkeypatch.setattr(keyring, "set_password", lambda _, name, text: held.update({name: text}))
    monkeypatch.setattr(keyring, "delete_password", lambda _, name: held.pop(name))
    return held


def test_without_a_keyring_a_secret_is_in_a_private_file_and_the_owner_is_told(vault, tmp_path):
    assert vault.get("token") is None and "no keyring" in vault.notice() and not vault.exists()
    vault.put("token", "first")
    vault.put("token", "second")
    assert vault.get("token") == "second"
    assert [path.stat().st_mode & 0o777 for path in sorted(tmp_path.rglob("*"))] == [
        0o700,
        0o700,
        0o600,
    ]
    assert "no keyring" in secrets.notice_of_files(tmp_path)


def test_with_a_keyring_no_file_holds_it(vault, entries, tmp_path):
    vault.put("token", "first")
    vault.put("token", "second")
    assert (vault.get("token"), list(entries.values())) == ("second", ["second"])
    assert not any("second" in path.read_text() for path in tmp_path.glob("*/*/*"))
    assert vault.notice() == secrets.notice_of_files(tmp_path) == ""
    vault.clear()
    assert (entries, vault.exists()) == ({}, False)


def test_a_locked_keyring_is_not_taken_for_an_empty_one(vault, entries, monkeypatch):
    def locked(*_):
        raise KeyringLocked

    vault.put("token", "first")
    monkeypatch.setattr(keyring, "get_password", locked)
    with pytest.raises(secrets.NoKeyring, match="Unlock it"):
        vault.get("token")
    vault.put("token", "rotated")
    assert vault.get("token") == "rotated"
