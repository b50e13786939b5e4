"""A stand-in for Microsoft Graph's calendars, written from Microsoft's reference.

Where npm is installed, each reply is checked against Microsoft's typings of Graph v1.0.
"""

import json
import re
import shutil
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from memcal_tui.sources.oauth import grants
from memcal_tui.sources.oauth.oauth_client import OAuthClient
from tests.support.servers import npm_package

OWNER = {"name": "Robin Vale", "address": "robin@example.org"}
SCOPE = "https://graph.microsoft.com/Calendars.Read"
_TYPINGS = "@microsoft/microsoft-graph-types"
_PRIMITIVES = {"string": str, "boolean": bool, "number": int}
_ONLY_IF_SELECTED = ("cancelledOccurrences", "exceptionOccurrences", "originalStart")


@cache
def typings():
    """Each type's name to its fields' types, or to its values. Empty without npm."""
    if not shutil.which("npm"):
        return {}
    root = npm_package(_TYPINGS, "2.43.1") / "node_modules" / _TYPINGS
    text = (root / "microsoft-graph.d.ts").read_text("utf-8")
    found = {
        name: re.findall(r'"(\w+)"', values)
        for name, values in re.findall(r"^export type (\w+) =([^;]*);", text, re.M)
    }
    shapes = r"^export interface (\w+)(?: extends (\w+))? \{(\}|.*?^\})"
    for name, base, body in re.findall(shapes, text, re.M | re.S):
        found[name] = dict(re.findall(r"^    (\w+)\?: (.*);", body, re.M)) | {"": base}
    return found


def check(kind, value):
    """Raises unless it has only that type's fields, each of its declared type."""
    if nullable := re.fullmatch(r"NullableOption<(.*)>", kind):
        if value is not None:
            check(nullable[1], value)
    elif kind.endswith("[]"):
        assert isinstance(value, list), (kind, value)
        for item in value:
            check(kind[:-2], item)
    elif kind in _PRIMITIVES:
        assert type(value) is _PRIMITIVES[kind], (kind, value)
    elif isinstance(typings()[kind], list):
        assert value in typings()[kind], (kind, value)
    else:
        for name in (name for name in value if "@" not in name):
            check(field_type(kind, name), value[name])


def field_type(kind, name):
    fields = typings()[kind]
    assert name in fields or fields[""], f"Graph has no {name}"
    return fields.get(name) or field_type(fields[""], name)


def global_id(data, day=None):
    """Exchange's own id for 16 bytes, or its wrapping of a UID from elsewhere (MS-OXOCAL)."""
    if isinstance(data, str):
        data = b"vCal-Uid\1\0\0\0" + data.encode() + b"\0"
    instance = f"{day.year:04X}{day.month:02X}{day.day:02X}" if day else "0" * 8
    size = len(data).to_bytes(4, "little").hex()
    return f"040000008200E00074C5B7101A82E008{instance}{'0' * 32}{size}{data.hex()}".upper()


def guest(address, response="none", name=None, kind="required"):
    status = {"response": response, "time": "0001-01-01T00:00:00Z"}
    person = {"name": name or address, "address": address}
    return {"type": kind, "status": status, "emailAddress": person}


def span(start, hours=1):
    """From a time in UTC."""
    start = datetime.fromisoformat(start)
    times = {"start": start, "end": start + timedelta(hours=hours)}
    return {
        name: {"dateTime": f"{at:%Y-%m-%dT%H:%M:%S}.0000000", "timeZone": "UTC"}
        for name, at in times.items()
    }


class Refusal(Exception):
    def __init__(self, status, code, retry_after=None):
        self.status, self.code, self.retry_after = status, code, retry_after


class Graph:
    kind = "graph"

    def __init__(self):
        self.now, self.token, self.page_size = time.time, "first", 3
        self.calendars, self.events, self.starts, self.homes = {}, {}, {}, {}
        self.requests, self.on_request = [], lambda parts, query: None
        self.rounds, self._changes, self._ids = {}, [], count(1)
        self.add_calendar("Calendar", isDefaultCalendar=True)

    def sign_in(self, vault):
        client = OAuthClient("microsoft", "client", "", SCOPE)
        tokens = {"refresh_token": "refresh", "access_token": self.token, "renew_at": 1e12}
        with vault.locked():
            grants.keep(vault, grants.Grant(client, f"{self.url}/token", **tokens))

    def add_calendar(self, name, **fields):
        usual = {"id": f"{name}/=", "name": name, "canEdit": True, "isDefaultCalendar": False}
        self.calendars[name] = usual | {"owner": OWNER} | fields

    def deliver(self, subject):
        return self.add(subject, f"{datetime.fromtimestamp(self.now() + 86400, UTC):%FT%H:00}")

    def add(self, subject, start, hours=1, calendar="Calendar", starts=(), **fields):
        """For a series, `starts` are its regular occurrences after the first."""
        key = f"AAMk/{next(self._ids)}="
        self.homes[key], self.starts[key] = calendar, [start, *starts]
        self.events[key] = {
            "id": key,
            "iCalUId": global_id(key.encode().ljust(16)),
            "type": "seriesMaster" if fields.get("recurrence") else "singleInstance",
            "seriesMasterId": None,
            "subject": subject,
            "body": {"contentType": "html", "content": ""},
            "location": {"displayName": ""},
            "organizer": {"emailAddress": OWNER},
            "attendees": [],
            "isAllDay": False,
            "isCancelled": False,
            "isOrganizer": True,
            "responseStatus": {"response": "organizer", "time": "0001-01-01T00:00:00Z"},
            "showAs": "busy",
            "originalStartTimeZone": "Eastern Standard Time",
            "recurrence": None,
            "cancelledOccurrences": [],
            "exceptionOccurrences": [],
        }
        self.change(key, **span(start, hours) | fields)
        return key

    def change(self, key, **fields):
        stamp = f"{datetime.fromtimestamp(self.now(), UTC):%Y-%m-%dT%H:%M:%S.%f}1Z"
        self.events[key] |= fields | {"lastModifiedDateTime": stamp}
        self._changes.append(key)

    def delete(self, key):
        del self.events[key]
        self._changes.append(key)

    def change_occurrence(self, key, original_start, **fields):
        series = self.events[key]
        self.starts[key] = [
            start for start in self.starts[key] if start[:10] != original_start[:10]
        ]
        exception = {name: series[name] for name in series if name not in _ONLY_IF_SELECTED}
        exception |= {"id": f"{key}{original_start}", "type": "exception", "recurrence": None}
        exception |= {"seriesMasterId": key, "originalStart": f"{original_start}:00Z"}
        self.change(key, exceptionOccurrences=[*series["exceptionOccurrences"], exception | fields])

    def cancel_occurrence(self, key, day, *, tell_series=True):
        self.events[key]["cancelledOccurrences"].append(f"OID.{key}.{day}")
        self._changes.append(key if tell_series else f"{key}{day}")

    def answer(self, parts, query):
        """The reply's type in Microsoft's typings, and the reply."""
        calendar = "Calendar"
        if parts[:2] == ["me", "calendars"] and parts[2:]:
            calendar, parts = parts[2].removesuffix("/="), ["me", *parts[3:]]
        match parts:
            case ["me", "calendars"]:
                return "Calendar[]", {"value": list(self.calendars.values())}
            case ["me", "calendarView", "delta"]:
                return "Event[]", self._delta(calendar, query)
            case ["me", "events", key, *rest] if key in self.events:
                selected = ["id", *query["$select"].split(",")]
                assert not typings() or all(field_type("Event", name) for name in selected)
                if rest:
                    found = self._view(key, query["startDateTime"], query["endDateTime"])[1:]
                    return "Event[]", {"value": [_only(one, selected) for one in found]}
                event = _only(self.events[key], selected)
                exceptions = event.pop("exceptionOccurrences", [])
                expand = r"exceptionOccurrences(?:\(\$select=(.*)\))?"
                if expanded := re.fullmatch(expand, query.get("$expand", "")):
                    usual = set(selected).difference(_ONLY_IF_SELECTED)
                    inner = ["id", *expanded[1].split(",")] if expanded[1] else usual
                    event["exceptionOccurrences"] = [_only(one, inner) for one in exceptions]
                return "Event", event
        raise Refusal(404, "ErrorItemNotFound")

    def _delta(self, calendar, query):
        token = query.get("$skiptoken") or query.get("$deltatoken")
        if token is None:
            window, since, waiting = (query["startDateTime"], query["endDateTime"]), None, None
        elif token not in self.rounds:
            raise Refusal(410, "SyncStateNotFound")
        else:
            window, since, waiting = self.rounds[token]
        if waiting is None:
            keys = self.events if since is None else dict.fromkeys(self._changes[since:])
            waiting = []
            for key in (key for key in keys if self.homes.get(key, calendar) == calendar):
                removed = [{"id": key, "@removed": {"reason": "deleted"}}] * (since is not None)
                waiting += self._view(key, *window) or removed
            since = len(self._changes)
        page, rest, token = (
            waiting[: self.page_size],
            waiting[self.page_size :],
            str(next(self._ids)),
        )
        self.rounds[token] = window, since, rest or None
        link, name = ("nextLink", "$skiptoken") if rest else ("deltaLink", "$deltatoken")
        path = "me" if calendar == "Calendar" else f"me/calendars/{calendar}%2F%3D"
        url = f"{self.url}/v1.0/{path}/calendarView/delta?{urlencode({name: token})}"
        return {"value": page, f"@odata.{link}": url}

    def _view(self, key, first, last):
        """A series comes as its master, its exceptions, and occurrences that hold only times."""
        if (event := self.events.get(key)) is None:
            return []
        shown = [event]
        if event["recurrence"]:
            bare = {"type": "occurrence", "seriesMasterId": key}
            shown = [bare | span(start) | {"id": key + start} for start in self.starts[key]]
            shown += event["exceptionOccurrences"]
        shown = [one for one in shown if first <= one["start"]["dateTime"] < last]
        shown = [event, *shown] if shown and event["recurrence"] else shown
        return [_only(one, one.keys() - _ONLY_IF_SELECTED) for one in shown]


def _only(event, names):
    return {name: value for name, value in event.items() if name in names}


@contextmanager
def microsoft_graph():
    graph = Graph()
    typings()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            parts, query = [*map(unquote, url.path.split("/")[2:])], dict(parse_qsl(url.query))
            graph.requests.append(parts)
            try:
                if self.headers["Authorization"] != f"Bearer {graph.token}":
                    raise Refusal(401, "InvalidAuthenticationToken")
                graph.on_request(parts, query)
                kind, reply = graph.answer(parts, query)
            except Refusal as refusal:
                error = refusal.code and {"error": {"code": refusal.code, "message": ""}}
                return self._send(refusal.status, error, refusal.retry_after)
            if typings():
                check(kind, reply["value"] if kind.endswith("[]") else reply)
            return self._send(200, reply)

        def do_POST(self):
            """The token's renewal is the only request that is no GET."""
            assert self.path == "/token"
            self.rfile.read(int(self.headers["Content-Length"]))
            self._send(
                200, {"access_token": graph.token, "token_type": "Bearer", "expires_in": 3600}
            )

        def _send(self, status, reply, retry_after=None):
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            if retry_after is not None:
                self.send_header("Retry-After", str(retry_after))
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        graph.url = f"http://127.0.0.1:{server.server_port}"
        graph.settings = {"oauth": "microsoft", "client_id": "client", "url": f"{graph.url}/v1.0"}
        try:
            yield graph
        finally:
            server.shutdown()
