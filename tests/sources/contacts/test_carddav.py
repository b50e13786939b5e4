"""On a real Radicale, through the collector and the archive."""

from contextlib import closing
from uuid import uuid4

import pytest

from memcal_tui.api import rpc
from memcal_tui.api.collector import Collector
from memcal_tui.api.owner import source_admin
from memcal_tui.api.owner.importing import import_files
from memcal_tui.archive import people
from memcal_tui.archive.coverage import coverage
from memcal_tui.archive.privacy import sender_rules
from memcal_tui.errors import SourceError
from memcal_tui.home import Home
from memcal_tui.sources import dav_requests
from memcal_tui.sources.contacts.carddav_requests import AddressBook
from tests.support.accounts import Account
from tests.support.caldav import caldav_server

JO = "+12125550101"


@pytest.fixture(scope="module")
def server():
    with caldav_server() as server:
        yield server


@pytest.fixture
def user(server):
    user = server.another_user(uuid4().hex)
    add_book(user, "friends")
    return user


@pytest.fixture
def home(home_path, user):
    with closing(Home(home_path)) as home:
        source_admin.add(home, config(user))
        yield home


def config(user, secret=None, **settings):
    return Account("carddav", user.settings | settings, user.password, None).config(secret)


def add_book(user, name):
    body = f'<mkcol xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:carddav"><set><prop><resourcetype><collection/><C:addressbook/></resourcetype><displayname>{name}</displayname></prop></set></mkcol>'
    user.http.request("MKCOL", f"{name}/", content=body).raise_for_status()


def put(user, uid, name, *numbers, book="friends"):
    lines = ["BEGIN:VCARD", "VERSION:3.0", f"UID:{uid}", f"FN:{name}", f"N:;{name};;;"]
    lines += [*(f"TEL:{number}" for number in numbers), "END:VCARD", ""]
    user.http.put(f"{book}/{uid}.vcf", content="\r\n".join(lines)).raise_for_status()


def names(home, source=None):
    with closing(Collector(home, source or home.config.sources["account"])) as collector:
        collector.collect()
    return sorted(people.contact_names(home.db))


def test_a_sender_is_found_by_the_name_on_the_server(home, user, tmp_path):
    (tmp_path / "a.jsonl").write_text(f'{{"id":1,"thread":1,"sender":"{JO}","text":"poker"}}')
    import_files(home, [tmp_path / "a.jsonl"])
    for name in "Zoë Park", "Zoë Lund":
        put(user, "jo @é", name, "+1 (212) 555-0101")
        assert names(home) == [name]
        assert name in rpc.call(home, "search", {"query": "poker"})["messages"][0]["sender"]
    user.http.delete("friends/jo @é.vcf").raise_for_status()
    assert (names(home), coverage(home)[0].state) == ([], "checked")


def test_only_changed_cards_are_fetched_and_nothing_is_written(home, user, monkeypatch):
    put(user, "jo", "Jo", JO)
    put(user, "al", "Al", "+12125550103")
    names(home)
    sent, request = [], dav_requests._Client.request

    def recorded(client, url, method="GET", body="", *more, **options):
        sent.append((method, str(body)))
        return request(client, url, method, body, *more, **options)

    monkeypatch.setattr(dav_requests._Client, "request", recorded)
    put(user, "sam", "Sam", "+12125550102")
    assert names(home) == ["Al", "Jo", "Sam"]
    listing, fetch = (body for method, body in sent if method == "REPORT")
    assert "radicale.org/ns/sync/" in listing
    assert "sam.vcf" in fetch and "jo.vcf" not in fetch
    user.http.delete("friends/al.vcf").raise_for_status()
    user.expire_tokens()
    assert names(home) == ["Jo", "Sam"]
    assert {method for method, _ in sent} == {"PROPFIND", "REPORT"}
    home.db.run("UPDATE sources SET cursor = '{}'")
    assert names(home) == ["Jo", "Sam"]


def test_deleting_a_duplicate_keeps_the_person(home, user):
    add_book(user, "work")
    put(user, "jo", "Jo", JO)
    put(user, "jo", "Jo", JO, "+12125550109", book="work")
    names(home)
    user.http.delete("work/").raise_for_status()
    assert (names(home), people.contact_addresses(home.db)) == (["Jo"], [JO])


def test_no_change_to_a_card_lifts_a_mute(home, user):
    put(user, "jo", "Jo", JO)
    names(home)
    with home.db.writing():
        sender_rules.put(home.db, {"jo": "mute"})
    for name in "Joanna", "Jojo":
        put(user, "jo", name, JO, "+12125550100")
        assert names(home) == ["Jo"]
    user.http.delete("friends/jo.vcf").raise_for_status()
    names(home)
    assert {JO, "+12125550100"} <= sender_rules.in_force(home.db).keys()


def test_a_card_that_is_not_given_is_a_gap_until_it_is(home, user, monkeypatch):
    put(user, "jo", "Jo", JO)
    with monkeypatch.context() as patch:
        patch.setattr(AddressBook, "fetch", lambda *_: {})
        assert names(home) == []
    assert coverage(home)[0].gaps == ["The address book 'friends' has 1 card that cannot be read."]
    assert (names(home), coverage(home)[0].gaps) == (["Jo"], [])


def test_a_check_stores_nothing_and_faults_name_their_remedy(home, user):
    add_book(user, "team")
    put(user, "jo", "Jo", JO)
    assert "2 address books: friends, team" in source_admin.check(home, config(user))
    one = config(user, url=f"{user.url}{user.user}/team/")
    assert "1 address book: team" in source_admin.check(home, one)
    assert people.contact_names(home.db) == []
    with pytest.raises(SourceError, match="some of: friends, team"):
        names(home, config(user, address_books=["home"]))
    with pytest.raises(SourceError, match="contacts server refused the sign-in"):
        names(home, config(user, "wrong-secret"))
    assert names(home) == ["Jo"]
    stored = b"".join(path.read_bytes() for path in home.path.glob("memcal-tui.db*"))
    assert b"wrong-secret" not in stored and user.password.encode() not in stored
