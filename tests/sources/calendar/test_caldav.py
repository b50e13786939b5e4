"""Against a real Radicale, behind a relay that records requests and injects faults."""

from uuid import uuid4

import httpx
import pytest

from memcal_tui.errors import SourceError
from memcal_tui.sources.calendar import caldav_source
from memcal_tui.sources.calendar.caldav_source import CalDavSource
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.passes import Passes


@pytest.fixture(scope="module")
def server():
    with caldav_server() as account:
        yield account


@pytest.fixture
def account(server):
    account = server.another_user(uuid4().hex)
    for uid in ("a", "b é@example.org"):
        account.put(vcalendar(vevent(uid)))
    return account


@pytest.fixture
def relay(web, account):
    def forward(request):
        if fault := started.fault(request):
            return fault
        headers = {name: value for name, value in request.headers.items() if name != "Host"}
        url = account.url + request.path[1:]
        got = client.request(request.command, url, headers=headers, content=request.body)
        names = ("Content-Type", "WWW-Authenticate", "Location")
        kept = {name: got.headers[name] for name in names if name in got.headers}
        return got.status_code, kept, got.content

    with httpx.Client(trust_env=False, timeout=60) as client:
        started = web(forward)
        started.fault = lambda request: None
        yield started


@pytest.fixture
def connect(account, relay, context):
    def make(password=account.password, timeout=30.0, **settings):
        given = account.settings | {"url": relay.url} | settings
        return Passes(CalDavSource(given, context(password, timeout)))

    return make


def failing(word, fault):
    return lambda request: fault if word.encode() in request.body else None


@pytest.mark.parametrize("server_kind", ["tokens", "expired", 501, 403, 400])
def test_changes_and_deletions_and_nothing_else_arrive(account, relay, connect, server_kind):
    if isinstance(server_kind, int):
        relay.fault = failing("sync-collection", (server_kind, {}, b""))
    passes = connect()
    assert passes.ids() == ["a", "b é@example.org"]
    relay.requests.clear()
    assert passes.ids() == []
    assert not any(b"calendar-data" in each.body for each in relay.requests)
    assert all(batch.cursor is None for batch in passes.batches)

    account.put(vcalendar(vevent("c")))
    account.delete("b é@example.org")
    if server_kind == "expired":
        account.expire_tokens()
    assert passes.ids() == ["-b é@example.org", "c"]
    account.put(vcalendar(vevent("a", "LOCATION:9 Birch Road")))
    [moved] = passes.run()
    assert moved.entries[0].plan.location == "9 Birch Road"
    assert passes.gaps == []
    assert {each.command for each in relay.requests} == {"PROPFIND", "REPORT"}


def test_a_move_between_calendars_is_no_deletion_but_a_lost_calendar_is(account, connect):
    passes = connect()
    passes.run()
    account.add_calendar("work life")
    account.put(vcalendar(vevent("a")), "work life")
    account.delete("a")
    assert passes.ids() == ["a"]
    account.delete(calendar="work life")
    assert passes.ids() == ["-a"]


def test_calendars_can_be_chosen(account, relay, connect):
    account.add_calendar("office")
    account.put(vcalendar(vevent("w")), "office")
    assert connect().source.check() == "Would read 2 calendars: home, office."
    assert not any(each.command == "REPORT" for each in relay.requests)
    assert connect(calendars=["Office"]).ids() == ["w"]
    assert connect(url=f"{relay.url}{account.user}/office/").ids() == ["w"]
    with pytest.raises(SourceError, match=r"no calendar 'play'.*home, office"):
        connect(calendars=["play"]).run()


def test_discovery_tries_the_well_known_address(relay, connect):
    relay.fault = lambda request: request.path == "/site" and (405, {}, b"")
    assert len(connect(url=f"{relay.url}site").ids()) == 2


def test_an_interrupted_pass_resumes_and_keeps_its_deletions(account, connect, monkeypatch):
    monkeypatch.setattr(caldav_source, "_FETCHED_TOGETHER", 1)
    passes = connect()
    passes.run()
    account.delete("a")
    for uid in "cd":
        account.put(vcalendar(vevent(uid)))
    assert sorted(passes.ids(most_batches=1) + passes.ids()) == ["-a", "c", "d"]


def test_a_bad_entry_is_set_aside_once_and_is_no_deletion(account, connect):
    passes = connect()
    passes.run()
    account.put(vcalendar(vevent("a", "RRULE:FREQ=MINUTELY;COUNT=2")))
    assert (passes.ids(), len(passes.set_aside)) == ([], 1)
    assert (passes.ids(), passes.set_aside) == ([], [])


@pytest.mark.parametrize(
    "fault",
    [
        (207, {"Content-Type": "text/xml"}, b'<multistatus xmlns="DAV:"/>'),
        (403, {}, b""),
        (500, {}, b""),
    ],
)
def test_entries_that_are_withheld_are_a_gap_until_they_come(relay, connect, fault):
    passes = connect()
    relay.fault = failing("multiget", fault)
    assert passes.ids() == []
    assert "'home'" in passes.gaps[0]
    relay.fault = lambda request: None
    assert (len(passes.ids()), passes.gaps) == (2, [])


@pytest.mark.parametrize("stage", ["propfind", "sync-collection", "multiget"])
@pytest.mark.parametrize(
    ("fault", "told"),
    [
        ("hang", "did not answer in time"),
        ("drop", "dropped the connection"),
        ((429, {"Retry-After": "120"}, b""), "limiting requests"),
        ((503, {}, b""), "fault of its own"),
    ],
)
def test_a_fault_is_a_plain_error_and_loses_nothing(relay, connect, stage, fault, told):
    relay.fault = failing(stage, fault)
    passes = connect(timeout=1.0 if fault == "hang" else 30.0)
    with pytest.raises(SourceError, match=told) as raised:
        passes.run()
    assert raised.value.retry_after == (120 if fault[0] == 429 else None)
    relay.fault = lambda request: None
    passes.source = connect().source
    assert len(passes.ids()) == 2


def test_a_sign_in_page_is_not_an_empty_calendar(relay, connect):
    passes = connect()
    passes.run()
    relay.fault = lambda request: (200, {"Content-Type": "text/html"}, b"<html>Sign in</html>")
    with pytest.raises(SourceError, match="did not answer in CalDAV"):
        passes.run()


def test_a_wrong_password(connect):
    with pytest.raises(SourceError, match=r"refused the sign-in.*app password") as raised:
        connect(password="hunter2").run()
    assert "hunter2" not in str(raised.value)


def test_certificates_are_checked(web, relay, connect, trusted, monkeypatch):
    secure = web(relay.reply, trusted)
    assert len(connect(url=secure.url).ids()) == 2
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(SourceError, match="certificate that cannot be trusted"):
        connect(url=secure.url).run()


@pytest.mark.parametrize(
    "url", ["http://dav.example.org/", "https://me:pw@example.org", "https://["]
)
def test_unsafe_or_broken_addresses_are_refused_before_connecting(context, url):
    with pytest.raises(SourceError, match="https://"):
        CalDavSource({"url": url, "user": "me"}, context(""))


def test_an_unreadable_entry_is_named_once_for_each_change(account, connect):
    passes, named = connect(), []
    passes.run()
    assert passes.batches[-1].all_uids == ["a", "b é@example.org"]
    for interval in (2, 2, 3):
        rules = "RRULE:FREQ=DAILY", f"EXRULE:FREQ=DAILY;INTERVAL={interval}"
        account.put(
            vcalendar(vevent("a", *rules, f"LAST-MODIFIED:2027010{len(named) + 1}T000000Z"))
        )
        passes.run()
        named.append([uid for batch in passes.batches for uid in batch.unreadable])
    assert named == [["a"], [], ["a"]]


@pytest.mark.parametrize("href", ["/me/home", "/me/home/"])
def test_the_collections_own_row_in_a_sync_reply_is_no_entry(account, relay, connect, href):
    own_row = (
        f'<multistatus xmlns="DAV:"><response><href>/{account.user}{href[3:]}</href><propstat>'
        '<prop><getetag>"1"</getetag></prop><status>HTTP/1.1 200 OK</status></propstat></response>'
        "<sync-token>later</sync-token></multistatus>"
    )
    passes = connect()
    passes.run()
    relay.fault = failing("sync-collection", (207, {"Content-Type": "text/xml"}, own_row.encode()))
    assert (passes.ids(), passes.gaps) == ([], [])


def test_a_server_that_gives_data_only_beside_the_etag(relay, connect):
    relay.fault = lambda got: (
        (500, {}, b"") if b"multiget" in got.body and b"getetag" not in got.body else None
    )
    assert len(connect().ids()) == 2


def test_a_name_that_is_listed_with_a_plus_for_a_space(account, relay, connect):
    def as_google(request):
        if request.command != "REPORT":
            return None
        asked = request.body.replace(b"b+", b"b%20")
        got = account.http.request(
            request.command,
            account.url + request.path[1:],
            content=asked,
            headers={"Depth": request.headers["Depth"] or "0"},
        )
        return got.status_code, {"Content-Type": "text/xml"}, got.content.replace(b"b%20", b"b+")

    account.put(vcalendar(vevent("real+plus")))
    relay.fault = as_google
    passes = connect()
    assert (passes.ids(), passes.gaps) == (["a", "b é@example.org", "real+plus"], [])


def test_googles_layout_of_principal_home_and_shared_calendars(web, context):
    home, shared = "/caldav/v2/me%40gmail.com/", "/caldav/v2/club%40group.calendar.google.com/"
    calendar = (
        "<resourcetype><collection/><C:calendar/></resourcetype><displayname>{}</displayname>"
    )

    def rows(request):
        folder = request.path.replace("@", "%40")
        if b"multiget" in request.body:
            entry = vcalendar(vevent(folder.split("/")[3].partition("%")[0]))
            return {f"{folder}a%40google.com.ics": f"<C:calendar-data>{entry}</C:calendar-data>"}
        if folder == f"{home}user":
            return {
                folder: f"<current-user-principal><href>{folder}</href></current-user-principal>"
                f"<C:calendar-home-set><href>{home}</href></C:calendar-home-set>"
            }
        if folder == home:
            return {
                home: "<resourcetype><collection/></resourcetype>",
                f"{home}events/": calendar.format("Mine"),
                f"{shared}events/": calendar.format("Club"),
            }
        return {folder: "", f"{folder}a%40google.com.ics": '<getetag>"1"</getetag>'}

    def reply(request):
        if b"sync-collection" in request.body:
            return 400, {}, b""
        body = "".join(
            f"<response><href>{href}</href><propstat><prop>{found}</prop>"
            "<status>HTTP/1.1 200 OK</status></propstat></response>"
            for href, found in rows(request).items()
        )
        opening = '<multistatus xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:caldav">'
        return 207, {"Content-Type": "text/xml"}, f"{opening}{body}</multistatus>".encode()

    settings = {"url": web(reply).url + "caldav/v2/{user}/user", "user": "me@gmail.com"}
    passes = Passes(CalDavSource(settings, context("unused", 30.0)))
    assert (passes.ids(), passes.gaps) == (["club", "me"], [])
