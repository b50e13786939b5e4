"""A server's odd reply is read, set aside or refused with a reason.

Good replies are recorded from a server on loopback, and then played back with one altered.
Nothing is sent during playback, so an altered link leads nowhere.
"""

import hashlib
import hmac
import io
import json
from contextlib import closing

import httpx
import msgspec
import pytest
from caldav import davclient
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from memcal_tui.api.owner import dreaming
from memcal_tui.errors import SourceError
from memcal_tui.secrets import Vault
from memcal_tui.sources import http
from memcal_tui.sources.matrix.encodings import to_base64
from memcal_tui.sources.matrix.recovery import read_export
from memcal_tui.sources.matrix.room_events import Room, RoomReader
from memcal_tui.sources.matrix.room_timers import BRIDGE_TIMER, RETENTION
from memcal_tui.sources.oauth import grants, oauth_providers
from memcal_tui.sources.oauth.device_flow import DeviceFlow
from memcal_tui.sources.oauth.oauth_client import OAuthClient
from tests.support import samples
from tests.support.beeper import beeper_desktop, stamp
from tests.support.caldav import caldav_server, vcalendar, vevent
from tests.support.fuzzing import archive, two_passes
from tests.support.graph import guest, microsoft_graph, span
from tests.support.life import NEW_PLAN, SUNDAY
from tests.support.matrix import PASSWORD, matrix_account, synapse
from tests.support.matrix_devices import JORDAN, ME, ROOM, Devices
from tests.support.model_server import ModelServer, Response, reply_body


class Tape:
    """Replies in the order in which they were given. `altered` holds those to replace."""

    def __init__(self):
        self.replies, self.altered, self.position = [], None, 0

    def reply(self, ask):
        if self.altered is None:
            self.replies.append(ask())
            return self.replies[-1]
        self.position += 1
        if self.position > len(self.replies):
            raise SourceError("The tape has ended.")
        status, body = self.replies[self.position - 1]
        return status, self.altered.get(self.position - 1, body)

    def fuzz(self, fuzzer, work, alter, rounds):
        def play(altered):
            self.altered, self.position = altered, 0
            work()

        play({})
        assert self.position == len(self.replies)
        for _ in fuzzer.rounds(rounds):
            sizes = [len(body) ** 0.5 for _, body in self.replies]
            (position,) = fuzzer.chance.choices(range(len(sizes)), sizes)
            fuzzer.check(play, {position: alter(self.replies[position][1])})


@pytest.fixture
def tape(monkeypatch):
    tape, send = Tape(), httpx.HTTPTransport.handle_request

    def through_tape(transport, request):
        def ask():
            with closing(send(transport, request)) as response:
                return response.status_code, response.read()

        status, body = tape.reply(ask)
        return httpx.Response(status, content=body)

    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", through_tape)
    # Loading the system's certificates would be most of each case's time.
    context = httpx.create_ssl_context()
    monkeypatch.setattr("httpx._transports.default.create_ssl_context", lambda **_: context)
    return tape


def test_beeper(fuzzer, tape, life):
    with beeper_desktop() as app:
        app.now = life.clock.now
        app.add_chat("timed", "Timed", messageExpirySeconds=86400, isMuted=False)
        first = app.deliver("<b>Sunday</b> &amp; on", "timed", senderName="Jo", type="TEXT")
        app.deliver("ok", "timed", linkedMessageID=first["id"], isSender=True)
        app.deliver(None, attachments=[{"type": "img", "fileName": "map.jpg"}])

        def change():
            first.update(text="Monday", editedTimestamp=stamp(app.now()))
            app.deliver("gone", "timed", isDeleted=True)

        account = life, app.kind, app.settings, app.secret
        two_passes(*account, between=change)
    tape.fuzz(fuzzer, lambda: two_passes(*account), lambda b: fuzzer.json_bytes(json.loads(b)), 15)


def test_graph(fuzzer, tape, life, tmp_path):
    vault = Vault(tmp_path / "vault")
    pattern = {"type": "weekly", "interval": 1, "month": 0, "dayOfMonth": 0, "index": "first"}
    pattern |= {"daysOfWeek": ["saturday"], "firstDayOfWeek": "sunday"}
    limit = {"type": "endDate", "endDate": "2027-06-01", "numberOfOccurrences": 0}
    with microsoft_graph() as graph:
        graph.now = life.clock.now
        graph.sign_in(vault)
        graph.add(
            "Fair", "2027-03-09T00:00", 24, isAllDay=True, attendees=[guest("jo@example.org")]
        )
        series = graph.add(
            "Poker",
            "2027-03-06T20:00",
            starts=["2027-03-13T20:00", "2027-03-20T19:00"],
            recurrence={"pattern": pattern, "range": limit},
        )

        def change():
            graph.change_occurrence(series, "2027-03-13T20:00", **span("2027-03-14T20:00"))
            graph.cancel_occurrence(series, "2027-03-20")

        account = life, graph.kind, graph.settings, "", vault
        two_passes(*account, between=change)
    tape.fuzz(fuzzer, lambda: two_passes(*account), lambda b: fuzzer.json_bytes(json.loads(b)), 15)


def test_matrix_server(fuzzer, tape, life, tmp_path):
    with synapse(tmp_path / "synapse") as url, matrix_account(url) as account:
        first = account.deliver("Poker at 8")

        def change():
            recorded = len(tape.replies)
            account.edit(first, "Poker at 9")
            account.delete(account.deliver("Oops"))
            del tape.replies[recorded:]

        def collect(**between):
            settings = {"url": url, "user": account.owner.id}
            vault = Vault(tmp_path / f"vault-{fuzzer.cases}-{len(between)}")
            two_passes(life, "matrix", settings, PASSWORD, vault, **between)

        tape.replies.clear()
        collect(between=change)
    tape.fuzz(fuzzer, collect, lambda body: fuzzer.json_bytes(json.loads(body)), 10)


@pytest.mark.parametrize("kind", ["carddav", "caldav"])
def test_dav(fuzzer, life, monkeypatch, kind):
    library = davclient.requests
    tape, send = Tape(), library.Session.request

    def through_tape(session, *arguments, **options):
        def ask():
            response = send(session, *arguments, **options)
            return response.status_code, response.content

        response = library.Response()
        response.status_code, body = tape.reply(ask)
        response.raw, response._content = io.BytesIO(), body
        response.headers.update({"Content-Type": "text/xml", "WWW-Authenticate": "Basic"})
        return response

    monkeypatch.setattr(library.Session, "request", through_tape)
    book = '<mkcol xmlns="DAV:" xmlns:C="urn:ietf:params:xml:ns:carddav"><set><prop><resourcetype><collection/><C:addressbook/></resourcetype></prop></set></mkcol>'
    with caldav_server() as server:
        server.http.request("MKCOL", "friends/", content=book).raise_for_status()
        card = samples.CARDS.split(b"END:VCARD")[0] + b"UID:a\nEND:VCARD\n"
        server.http.put("friends/a.vcf", content=card).raise_for_status()
        server.put(vcalendar(vevent("a", "RRULE:FREQ=WEEKLY;COUNT=3")))

        def change():
            server.http.delete("friends/a.vcf")
            server.put(vcalendar(vevent("a", title="Cards")))

        account = life, kind, server.settings, server.password
        two_passes(*account, between=change)
    tape.fuzz(fuzzer, lambda: two_passes(*account), fuzzer.damaged, 10)


def test_a_sign_in_server(fuzzer, tape, tmp_path):
    issuer = "http://127.0.0.1:9"
    endpoints = ("authorization_endpoint", "token_endpoint", "device_authorization_endpoint")
    replies = [
        (200, dict.fromkeys(endpoints, f"{issuer}/a")),
        (200, {"device_code": "d", "user_code": "U", "verification_uri": f"{issuer}/a", "expires_in": 60, "interval": 5}),
        (400, {"error": "authorization_pending", "error_description": "AADSTS70016: wait"}),
        (200, {"access_token": "a", "refresh_token": "r", "expires_in": 3600}),
        (200, {"access_token": "b", "expires_in": "3600"}),
    ]  # fmt: skip
    tape.replies = [(status, json.dumps(body).encode()) for status, body in replies]
    client, vault = OAuthClient(issuer, "client", "", "openid"), Vault(tmp_path / "vault")

    def sign_in():
        found = oauth_providers.endpoints_of(client, 1)
        grant = grants.Grant(client, found.token_endpoint)
        url = found.device_authorization_endpoint
        flow = DeviceFlow(grant, url, lambda form: grants.redeemed(grant, form, 0, 1), 1)
        for _ in range(2):
            flow._due = 0
            grant = flow.poll() or grant
        for _ in range(2):
            grants.keep(vault, grant)
            assert grants.kept(vault) == grant
            if tape.position < len(replies):
                grant = grants.redeemed(grant, {"refresh_token": grant.refresh_token}, 0, 1)

    tape.fuzz(fuzzer, sign_in, lambda body: fuzzer.json_bytes(json.loads(body)), 30)


@pytest.mark.parametrize("provider", ["openai", "anthropic"])
def test_a_model_server(fuzzer, life, provider):
    life.plan()
    with ModelServer() as server:
        server.correct("9 Birch Road", "E1", location="9 Birch Road", start=SUNDAY)
        server.on("9 Birch Road", "new_event", title="Cards", start=SUNDAY)
        life.configure(server.config(provider))

        def dream(alter):
            server.interfere = alter
            life.say(f"{NEW_PLAN}, take {fuzzer.cases}")
            dreaming.dream(life.home)
            log = life.home.path / "errors.log"
            assert not log.exists(), log.rename(log.with_suffix(".old")).read_text()[-190:]

        def odd_answer(_sent, response):
            return Response(fuzzer.json_bytes(response.answer).decode(errors="replace"))

        def odd_envelope(sent, response):
            return Response(raw=fuzzer.json_bytes(reply_body(sent, response)).decode("latin-1"))

        fuzzer.check(dream, lambda *_: Response(raw='{"more": ' + "[" * 30_000))
        for count in (1e308, 10**30):
            fuzzer.check(dream, lambda _, good, n=count: Response(good.answer, input_tokens=n))
        for _ in fuzzer.rounds(2):
            fuzzer.check(dream, odd_answer)
            fuzzer.check(dream, odd_envelope)


def test_matrix_events(fuzzer, life, tmp_path):
    devices, now = Devices(tmp_path), int(life.clock.now() * 1000)
    devices.share()
    reply = {"m.in_reply_to": {"event_id": "$1"}, "rel_type": "m.thread", "event_id": "$1"}
    edit = {"rel_type": "m.replace", "event_id": "$1"}
    contents = [
        {"msgtype": "m.text", "body": "> <@a:x> hi\n\nSunday", "m.relates_to": reply},
        {"msgtype": "m.text", "body": "* b", "m.new_content": {"body": "b"}, "m.relates_to": edit},
        {"msgtype": "m.image", "body": "map", "filename": "a.jpg", BRIDGE_TIMER: {"timer": 9000}},
        {"msgtype": "m.location", "body": "here", "geo_uri": "geo:1,2"},
    ]
    states = [
        {"type": "m.room.member", "state_key": JORDAN, "content": {"displayname": "Jo"}},
        {"type": "m.room.name", "state_key": "", "content": {"name": "Poker"}},
        {"type": RETENTION, "state_key": "", "content": {"max_lifetime": 10**9}},
        {"type": BRIDGE_TIMER, "state_key": "", "content": {"timer": 9000}, "origin_server_ts": 1},
    ]

    def read(sent):
        events = http.json_in(json.dumps(sent).encode())
        reader = RoomReader(ROOM, Room(), ME, {}, lambda *_: {}, devices.decryptor())
        reader.note_state(events, current=True)
        batch = reader.batch(events)
        batch.cursor = msgspec.to_builtins({"room": reader._room, "waiting": devices.waiting})
        devices.waiting.clear()
        devices.device.sealed()
        archive(life, [batch])

    for number in fuzzer.rounds(15):
        content, usual = fuzzer.chance.choice(contents), {"origin_server_ts": now}
        inside = fuzzer.reshaped({"content": content})
        inside = inside.get("content") if isinstance(inside, dict) else None
        sealed = devices.event(f"${number}", **(inside if isinstance(inside, dict) else content))
        plain = sealed | {"event_id": f"$p{number}", "type": "m.room.message", "content": content}
        fuzzer.check(read, [sealed | usual])
        for event in (devices.event(f"$o{number}", **content), plain):
            events = fuzzer.reshaped([fuzzer.chance.choice(states), event | usual])
            fuzzer.check(read, events if isinstance(events, list) else [events])


def test_a_matrix_key_export(fuzzer, tmp_path):
    key = {"room_id": ROOM, "session_id": "s", "session_key": "k", "sender_key": "c"}
    keys = hashlib.pbkdf2_hmac("sha512", b"open", bytes(16), 1, 64)

    def armoured(plain):
        sealed = Cipher(algorithms.AES(keys[:32]), modes.CTR(bytes(16))).encryptor().update(plain)
        data = b"\1" + bytes(32) + (1).to_bytes(4) + sealed
        text = to_base64(data + hmac.digest(keys[32:], data, "sha256"))
        return f"-----BEGIN MEGOLM SESSION DATA-----\n{text}\n-----END MEGOLM SESSION DATA-----\n".encode()

    def read(content):
        (tmp_path / "keys.txt").write_bytes(content)
        return read_export(tmp_path / "keys.txt", "open")

    whole = armoured(json.dumps([key]).encode())
    assert list(read(whole)) == [(ROOM, "s")]
    fuzzer.check(read, armoured(b'[{"more": ' + b"[" * 30_000))
    for _ in fuzzer.rounds(10):
        fuzzer.check(read, armoured(fuzzer.json_bytes([key])))
        # Not the count of rounds, whose limit is a few seconds of hashing.
        fuzzer.check(read, whole[:90] + fuzzer.damaged(whole[90:]))
