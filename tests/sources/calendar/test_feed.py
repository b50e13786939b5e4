import gzip
import logging
import traceback

import httpx
import pytest

from memcal_tui import limits
from memcal_tui.errors import SourceError
from memcal_tui.sources import http
from memcal_tui.sources.calendar.feed_source import FeedSource
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.passes import Passes

PRIVATE = "private-" + "0123abcd"


def published(*events, **headers):
    return lambda request: (200, headers, vcalendar(*events).encode())


def test_a_calendar_that_radicale_publishes(context):
    with caldav_server() as account:
        for uid in "ab":
            account.put(vcalendar(vevent(uid)))
        url = account.url.replace("//", f"//me:{account.password}@") + "me/home/"
        passes = Passes(FeedSource({}, context(url)))
        assert passes.source.check() == "Would read the calendar published at 127.0.0.1."
        assert passes.ids() == ["a", "b"]
        account.delete("a")
        assert passes.ids() == ["-a", "b"]


@pytest.mark.parametrize(
    ("given", "asked"), [("ETag", "If-None-Match"), ("Last-Modified", "If-Modified-Since")]
)
def test_an_unchanged_feed_is_not_downloaded(web, context, given, asked):
    whole = published(vevent("a"), **{given: "v1"})
    server = web(
        lambda request: (304, {}, b"") if request.headers[asked] == "v1" else whole(request)
    )
    passes = Passes(FeedSource({"url": server.url}, context("unused")))
    assert (passes.ids(), passes.ids()) == (["a"], [])
    passes.source = FeedSource({"url": server.url + "other"}, context("unused"))
    assert passes.ids() == ["a"]


def test_webcal_means_https_and_the_certificate_is_checked(web, context, trusted, monkeypatch):
    url = web(published(vevent("a")), trusted).url.replace("https", "webcal")
    passes = Passes(FeedSource({}, context(url)))
    assert passes.ids() == ["a"]
    monkeypatch.delenv("SSL_CERT_FILE")
    with pytest.raises(SourceError, match="certificate that cannot be trusted"):
        passes.run()


def test_an_entry_that_turns_bad_is_told_once_and_has_not_vanished(web, context):
    server = web(published(vevent("a"), vevent("b")))
    passes = Passes(FeedSource({}, context(server.url)))
    passes.run()
    server.reply = published(vevent("a"), vevent("b", start=""))
    assert (passes.ids(), len(passes.set_aside)) == (["a"], 1)
    assert (passes.ids(), passes.set_aside) == (["a"], [])


@pytest.mark.parametrize(
    ("fault", "told", "wait"),
    [
        ((200, {}, vcalendar().encode()), "suddenly empty", None),
        ((200, {}, vcalendar(vevent("a")).encode()[:-15]), "cut off", None),
        ((200, {}, b"<html>Sign in</html>"), "not an iCalendar", None),
        ((403, {}, b""), "copy it again", None),
        ((404, {}, b""), "Check its URL", None),
        ((429, {"Retry-After": "90"}, b""), "limiting requests", 90),
        ((500, {}, b""), "fault of its own", None),
        ((302, {"Location": f"/{PRIVATE}"}, b""), "leads nowhere", None),
        ("hang", "did not answer in time", None),
        ("drop", "dropped the connection", None),
    ],
)
def test_a_fault_fails_the_pass_and_never_shows_the_link(web, context, caplog, fault, told, wait):
    caplog.set_level(logging.INFO)
    server = web(published(vevent("a"), vevent("b")))
    passes = Passes(FeedSource({}, context(server.url + PRIVATE)))
    passes.run()
    server.reply = lambda request: fault
    passes.source = FeedSource({}, context(server.url + PRIVATE, 0.3 if fault == "hang" else 30))
    with pytest.raises(SourceError, match=told) as raised:
        passes.run()
    assert (raised.value.retry_after, passes.batches) == (wait, [])
    shown = "".join(traceback.format_exception(raised.value)) + caplog.text + str(passes.cursor)
    assert PRIVATE not in shown


def test_a_feed_is_measured_once_unpacked(web, context, monkeypatch):
    monkeypatch.setattr(limits, "CALENDAR_BYTES", limits.MIB)
    packed = gzip.compress(b" " * 2 * limits.MIB)
    server = web(lambda request: (200, {"Content-Encoding": "gzip"}, packed))
    with pytest.raises(SourceError, match="at most 1 MiB"):
        Passes(FeedSource({}, context(server.url))).run()


def test_plain_http_is_refused_even_after_a_redirect(context):
    asked = []

    def redirect(request):
        asked.append(str(request.url))
        return httpx.Response(302, headers={"Location": "http://example.org/"})

    client = http.client(
        context(""), transport=httpx.MockTransport(redirect), mounts={}, trust_env=False
    )
    with pytest.raises(SourceError, match="not https"):
        client.get("https://example.org/")
    assert asked == ["https://example.org/"]


def test_retry_after_may_be_a_date():
    headers = {
        "Date": "Thu, 04 Mar 2027 12:00:00 GMT",
        "Retry-After": "Thu, 04 Mar 2027 12:02:00 GMT",
    }
    response = httpx.Response(
        429, headers=headers, request=httpx.Request("GET", "https://example.org")
    )
    with pytest.raises(SourceError) as raised, http.plain_errors("The server"):
        response.raise_for_status()
    assert raised.value.retry_after == 120


def test_an_unreadable_entry_is_named_once_for_each_change(web, context):
    server = web(None)
    passes, named = Passes(FeedSource({"url": server.url}, context("unused"))), []
    for day, stamp in ((6, "01"), (6, "02"), (7, "03")):
        entry = vevent("a", start=f"DTSTART;TZID=Mars:2027030{day}T200000")
        server.reply = published(entry.replace("20270101", f"202701{stamp}"))
        passes.run()
        named.append([uid for batch in passes.batches for uid in batch.unreadable])
    assert named == [["a"], [], ["a"]]


def test_a_feed_with_new_uids_at_every_download_keeps_its_entries(web, context):
    server = web(published(vevent("a"), vevent("b", title="Quiz")))
    passes = Passes(FeedSource({"url": server.url}, context("unused")))
    assert (passes.ids(), passes.batches[-1].all_uids) == (["a", "b"], ["a", "b"])
    server.reply = published(vevent("c", title="Quiz"), vevent("d", title="Choir"))
    assert (passes.ids(), passes.batches[-1].all_uids) == (["-a", "b", "d"], None)
