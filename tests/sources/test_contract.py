"""What every source must do, through the real collector and archive."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest

from memcal_tui.api import rpc
from memcal_tui.api.collector import Collector, vault_of
from memcal_tui.api.owner import source_admin
from memcal_tui.archive import passes
from memcal_tui.archive.coverage import coverage
from memcal_tui.errors import SourceError
from memcal_tui.home import Home
from memcal_tui.sources.registry import kinds
from tests.support.accounts import ACCOUNTS
from tests.support.life import NEW_PLAN, engine_on
from tests.support.servers import eventually
from tests.support.wire import Client


@pytest.fixture(scope="module", params=ACCOUNTS)
def account(request, tmp_path_factory):
    with ACCOUNTS[request.param](tmp_path_factory.mktemp("account")) as account:
        yield account


@pytest.fixture
def home(home_path, account):
    with closing(Home(home_path)) as home:
        source_admin.add(home, account.config())
        account.sign_in(vault_of(home, "account"))
        yield home


def collect(home, config=None):
    """With a new collector each time, as after a restart."""
    with closing(Collector(home, config or home.config.sources["account"])) as collector:
        return collector.collect()


def copies(home, word):
    return len(rpc.call(home, "search", {"query": word})["messages"])


def delivered(account):
    word = uuid4().hex
    account.deliver(word)
    return word


def test_the_suite_covers_every_kind():
    covered = {"imap" if name in ("pymap", "dovecot") else name for name in ACCOUNTS}
    # An address book has no messages. contacts/test_carddav.py holds it to the same rules.
    assert covered == set(kinds()) - {"carddav"}


def test_each_message_arrives_once_across_restarts(home, account):
    first = delivered(account)
    collect(home)
    second = delivered(account)
    assert collect(home).new == 1
    quiet = collect(home)
    assert (quiet.new, quiet.revised, quiet.known) == (0, 0, 0)
    assert (copies(home, first), copies(home, second)) == (1, 1)
    assert coverage(home)[0].state == "checked"


def test_a_lost_cursor_doubles_nothing(home, account):
    delivered(account)
    collect(home)
    home.db.run("UPDATE sources SET cursor = '{}'")
    again = collect(home)
    assert (again.new, again.revised) == (0, 0)


def test_a_check_stores_nothing(home, account):
    word = delivered(account)
    assert source_admin.check(home, account.config())
    assert (copies(home, word), coverage(home)[0].state) == (0, "never checked")


def test_a_wrong_secret_is_an_error_that_loses_nothing_and_leaks_nothing(home, account):
    if not account.secret:
        pytest.skip("this source has no secret")
    collect(home)
    through, word = coverage(home)[0].checked_through, delivered(account)
    wrong = f"{account.secret}-wrong-secret"
    with pytest.raises(SourceError) as raised:
        collect(home, account.config(wrong))
    assert "Unexpected" not in str(raised.value)
    # Where the secret alone names the account, another command may mean another account.
    kept = None if passes.secret_names_account(account.config()) else through
    assert (coverage(home)[0].state, coverage(home)[0].checked_through) == ("failed", kept)
    collect(home)
    assert copies(home, word) == 1
    stored = b"".join(path.read_bytes() for path in home.path.glob("memcal-tui.db*"))
    assert b"wrong-secret" not in stored
    assert len(account.secret) < 8 or account.secret.encode() not in stored


def test_the_poker_story_over_every_source_that_pushes(home, account):
    if not account.pushes:
        pytest.skip("this source is polled")
    day = (datetime.now(UTC) + timedelta(days=2)).date().isoformat()
    old_plan = f"Poker on {day}, my place, 14 Alder St"
    account.deliver(old_plan)
    with engine_on(home), Client(home.path) as client:
        (old,) = eventually(lambda: client.call("search", query="alder")["messages"])
        evidence = [{"message": old["id"], "quote": old_plan}]
        event = client.call(
            "add",
            title="Poker",
            start=day,
            location="14 Alder St",
            evidence=evidence,
        )["event"]
        eventually(lambda: coverage(home)[0].state == "checked")
        others = [m["id"] for m in client.call("activity", event=event)["messages"]]
        client.call("review", messages=others, event=event)
        account.deliver(NEW_PLAN)
        eventually(
            lambda: (
                "New activity"
                in client.call("prefetch", session="s", turn="1", text="where?")["text"]
            )
        )
        (new,) = client.call("activity", event=event)["messages"]
        evidence = [{"message": new["id"], "quote": "9 Birch Road"}]
        client.call("correct", event=event, set={"location": "9 Birch Road"}, evidence=evidence)
        state = client.call("event", event=event)
    assert (state["location"], state["new"]) == ("9 Birch Road", 0)
    assert state["evidence_at"]["location"] == min(new["sent_at"], new["arrived_at"])
