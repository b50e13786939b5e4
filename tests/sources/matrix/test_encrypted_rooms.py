"""A real Synapse, with Element's SDK as the owner's client and as their friend's."""

import signal
import subprocess
import sys
import time
import zipfile
from contextlib import closing

import msgspec
import pytest

from memcal_tui.api.owner import backups, health, source_admin
from memcal_tui.archive import passes
from memcal_tui.errors import SourceError
from memcal_tui.flags import holes
from memcal_tui.home import Home
from memcal_tui.sources.matrix import matrix_api, matrix_source
from tests.support.element import element
from tests.support.encrypted_chat import OLD_PLAN, Chat
from tests.support.life import NEW_PLAN, engine_on
from tests.support.mailing import files_with
from tests.support.matrix import PASSWORD, matrix_account, synapse
from tests.support.servers import eventually
from tests.support.wire import Client

KILLED_BEFORE_THE_CURSOR = """
import os, signal, sys
from memcal_tui.api import collector
from memcal_tui.home import Home
home, save = Home(sys.argv[1]), collector.save
collector.save = lambda home, source, batch, tally: (
    os.kill(os.getpid(), signal.SIGKILL) if batch.cursor else save(home, source, batch, tally)
)
collector.Collector(home, home.config.sources["matrix"]).collect()
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    # So short that tokens are refreshed in the course of every test.
    folder = tmp_path_factory.mktemp("synapse")
    with synapse(folder, refreshable_access_token_lifetime="2s") as url:
        yield url


@pytest.fixture(scope="module")
def sdk(server):
    with element(server) as call:
        yield call


@pytest.fixture
def chat(server, sdk, home_path, tmp_path):
    with matrix_account(server) as account, closing(Home(home_path)) as home:
        yield Chat(account, sdk, home, tmp_path)
        sdk("stop", account.friend)
        sdk("stop", account.owner)


def test_history_comes_through_the_recovery_key_and_no_secret_is_readable(
    chat, monkeypatch, caplog
):
    monkeypatch.setattr(matrix_source, "_SYNC_EVENTS", 2)
    monkeypatch.setattr(matrix_api, "_PAGE_EVENTS", 3)
    sent = [chat.say(f"old {number}", new_key=number == 3) for number in range(6)]
    chat.edit(sent[0], "edited")
    chat.friend.redact(chat.room, sent[1])
    chat.say("old 6")
    chat.say("old 7")
    chat.sdk("backUp", chat.owner, 2)
    chat.sdk("stop", chat.owner)
    assert "no keyring" in source_admin.check(chat.home, chat.config(**chat.recovery))
    assert chat.devices() == [chat.owner.device]
    chat.connect(**chat.recovery)
    assert sorted(chat.texts()) == ["edited", *(f"old {number}" for number in range(2, 8))]
    assert chat.gaps() == []
    assert "password_command" in chat.home.config_path.read_text()

    (chat.folder / "recovery").unlink()
    (chat.folder / "password").unlink()
    first_token = chat.login.tokens.access_token
    eventually(lambda: chat.collect() and chat.login.tokens.access_token != first_token)
    assert len(chat.devices()) == 2

    login, vault = chat.login, chat.home.path / "secrets"
    with zipfile.ZipFile(backups.backup(chat.home)) as backup:
        open_text = caplog.text.encode() + b"".join(map(backup.read, backup.namelist()))
    files = [path for path in chat.home.path.rglob("*") if path.is_file()]
    open_text += b"".join(path.read_bytes() for path in files if vault not in path.parents)
    for secret in (login.tokens.access_token, login.tokens.refresh_token, first_token):
        assert secret.encode() not in open_text
    for key in (login.state_key, login.backup_key):
        assert key not in open_text and msgspec.json.encode(key)[1:-2] not in open_text
    everything = open_text + b"".join(path.read_bytes() for path in files)
    assert chat.recovery_key.encode() not in everything and PASSWORD.encode() not in everything
    assert {path.stat().st_mode & 0o777 for path in files if vault in path.parents} == {0o600}
    assert "secrets" in [finding.subject for finding in health.check_home(chat.home)]

    source_admin.remove(chat.home, "matrix")
    assert (chat.devices(), list(vault.iterdir())) == ([chat.owner.device], [])


def test_a_strict_senders_news_flags_its_plan_while_the_owners_client_is_off(chat):
    chat.sdk("stop", chat.owner)
    chat.sdk("shareOnlyWithVerified", chat.friend)
    chat.connect(**chat.recovery)
    chat.await_device()
    chat.say(OLD_PLAN)
    chat.collect()
    event = chat.plan()
    passes.make_due(chat.home)
    with engine_on(chat.home), Client(chat.home.path) as client:
        eventually(lambda: not passes.due(chat.home))
        sent = chat.say(NEW_PLAN, new_key=True)
        began = time.monotonic()
        eventually(lambda: client.call("event", event=event)["new"])
        print(f"Flagged {time.monotonic() - began:.2f} s after it was sent.")
        chat.edit(sent, "Monday after all")
        eventually(lambda: "Monday after all" in chat.texts())
    assert chat.texts() == [OLD_PLAN, NEW_PLAN, "Monday after all"]
    assert (holes.active(chat.home.db), chat.gaps()) == ([], [])
    assert chat.friend.call("GET", f"presence/{chat.owner.id}/status")["presence"] == "offline"
    room = chat.friend.call("GET", "sync")["rooms"]["join"][chat.room]
    assert chat.owner.id not in str(room["ephemeral"]["events"])


def test_a_message_without_its_key_is_a_hole_and_is_retried(chat):
    chat.connect()
    chat.await_device(signed=False)
    chat.say(OLD_PLAN)
    chat.collect()
    chat.plan()
    chat.sdk("shareOnlyWithVerified", chat.friend)
    chat.say("withheld", new_key=True)
    chat.friend.redact(chat.room, chat.say("taken back"))
    chat.collect()
    assert [hole.cause for hole in holes.active(chat.home.db)] == ["unreadable"]
    assert chat.gaps() == ['no key yet for 1 message in encrypted room "family"']
    assert not source_admin.change(chat.home, chat.config(**chat.recovery))
    chat.sdk("backUp", chat.owner, 2)
    chat.collect()
    assert (chat.texts(), chat.gaps()) == ([OLD_PLAN, "withheld"], [])
    assert set(chat.home.db.column("SELECT sender FROM messages")) == {"Jordan"}


def test_a_kill_a_restore_or_a_sign_out_loses_no_key(chat):
    chat.sdk("stop", chat.owner)
    chat.connect(**chat.recovery)
    chat.await_device()
    backup = backups.backup(chat.home)
    chat.say("one")
    killed = subprocess.run([sys.executable, "-c", KILLED_BEFORE_THE_CURSOR, chat.home.path])
    assert (killed.returncode, chat.texts()) == (-signal.SIGKILL, ["one"])
    chat.say("two")
    chat.collect()
    chat.collect()
    assert chat.texts() == ["one", "two"]

    backups.restore(chat.home, backup)
    chat.say("three", new_key=True)
    chat.collect()
    assert (chat.texts(), len(chat.devices())) == (["one", "two", "three"], 2)

    auth = {"type": "m.login.password", "user": chat.owner.id, "password": PASSWORD}
    chat.owner.call("DELETE", f"devices/{chat.login.tokens.device_id}", {"auth": auth})
    with pytest.raises(SourceError, match="was signed out"):
        chat.collect()
    chat.collect()
    chat.await_device()
    chat.say("four")
    chat.collect()
    assert (chat.texts()[3:], chat.gaps()) == (["four"], [])


def test_a_key_export_and_wrong_secrets(chat):
    chat.say("exported")
    export = chat.folder / "keys.txt"
    export.write_text(chat.sdk("exportKeys", chat.owner, 1, "open sesame"))
    good = {"key_export": str(export), "key_export_command": "echo open sesame"}
    someone_elses = "EsTc LW2K PGiF wKEA 3As5 g5c4 BXwk qeeJ ZJV8 Q9fu gUMN UE4d"
    for words, settings in [
        ("passphrase does not open", good | {"key_export_command": "echo wrong"}),
        ("not a whole Matrix key export", good | {"key_export": __file__}),
        ("recovery key does not open", {"recovery_key_command": f"echo {someone_elses}"}),
        ("recovery key does not open", {"recovery_key_command": "echo nonsense"}),
        ("must not hold the recovery key", {"recovery_key_command": chat.recovery_key}),
        ("recovery_key_command failed", {"recovery_key_command": "false"}),
    ]:
        with pytest.raises(SourceError, match=words):
            source_admin.check(chat.home, chat.config(**settings))
    with pytest.raises(SourceError, match="Check user and the password"):
        source_admin.check(chat.home, chat.config(), "wrong")
    assert chat.devices() == [chat.owner.device]
    chat.connect(**good)
    export.unlink()
    chat.collect()
    assert chat.texts() == ["exported"]


def test_an_encrypted_message_expires_by_the_timer_inside_it(chat, monkeypatch):
    chat.connect(**chat.recovery)
    chat.await_device()
    chat.say(OLD_PLAN)
    timer = {"com.beeper.disappearing_timer": {"type": "after_send", "timer": 600_000}}
    chat.collect()
    chat.plan()
    sent = chat.sdk("send", chat.friend, chat.room, {"msgtype": "m.text", "body": "Oslo"} | timer)
    chat.edit(sent, "Zanzibar")
    chat.collect()
    assert "Zanzibar" in chat.texts()
    now = chat.home.clock.now
    monkeypatch.setattr(chat.home.clock, "now", lambda: now() + 600)
    chat.friend.redact(chat.room, sent)
    chat.collect()
    passes.start_over(chat.home, "matrix")
    chat.collect()
    assert set(chat.texts()) == {OLD_PLAN, ""} and files_with("zanzibar", chat.home.path) == []
    assert "expired" in [hole.cause for hole in holes.active(chat.home.db)]
