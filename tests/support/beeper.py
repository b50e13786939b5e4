"""A stand-in for Beeper Desktop's local API. Every reply must fit the official SDK's models."""

import json
import threading
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit

POKER, JO = "!poker/é:beeper.local", "@whatsapp_1:beeper.local"


def stamp(instant):
    return datetime.fromtimestamp(instant, UTC).isoformat().replace("+00:00", "Z")


def _checked(model, reply):
    """The SDK's models allow unknown fields, which would let a misspelt one pass."""
    from beeper_desktop_api import types

    waiting = [getattr(types, model).model_validate(reply)]
    while waiting:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value
        elif hasattr(value, "model_extra"):
            assert not value.model_extra, value.model_extra
            waiting += vars(value).values()
    return reply


class Beeper:
    kind, secret, page_size = "beeper", "beeper-token-1234", 3

    def __init__(self):
        self.chats, self.messages, self.requests, self.faults = {}, {}, [], {}
        self.status, self.now, self._ids = "connected", time.time, count(1)
        self.on_request = lambda parts: None
        self.add_chat(POKER, "Poker")

    def add_chat(self, chat_id, title, **fields):
        people = [{"id": JO, "fullName": "Jo", "phoneNumber": "+12125550101"}]
        self.messages[chat_id] = []
        self.chats[chat_id] = {
            "id": chat_id,
            "accountID": "wa",
            "network": "WhatsApp",
            "title": title,
            "type": "group",
            "unreadCount": 0,
            **fields,
            "participants": {"items": people, "hasMore": False, "total": 1},
        }

    def deliver(self, text, chat=POKER, ago=0, **fields):
        number = next(self._ids)
        message = {
            "id": f"$m/{number}",
            "chatID": chat,
            "accountID": "wa",
            "senderID": JO,
            "sortKey": str(number),
            "timestamp": stamp(self.now() - ago),
            "text": text,
        } | fields
        self.messages[chat] = sorted([*self.messages[chat], message], key=_time)
        return message

    def answer(self, parts, query):
        match parts:
            case ["v1", "accounts"]:
                bridge = {"id": "wa", "provider": "local", "type": "whatsapp"}
                account = {"accountID": "wa", "network": "WhatsApp", "user": {"id": "@me"}}
                return [_checked("Account", account | {"bridge": bridge, "status": self.status})]
            case ["v1", "chats"]:
                chats = [self._chat(key) for key in self.chats]
                chats.sort(key=lambda chat: chat.get("lastActivity", ""))
                return self._page("ChatListResponse", chats, query)
            case ["v1", "chats", chat] if chat in self.chats:
                return _checked("Chat", self._chat(chat))
            case ["v1", "chats", chat, "messages"] if chat in self.chats:
                return self._page("Message", self.messages[chat], query)
            case ["v1", "chats", chat, "messages", key] if chat in self.chats:
                found = [message for message in self.messages[chat] if message["id"] == key]
                return _checked("Message", found[0]) if found else None
        return None

    def _chat(self, key):
        last = self.messages[key][-1:]
        return self.chats[key] | ({"lastActivity": last[0]["timestamp"]} if last else {})

    def _page(self, model, oldest_first, query):
        assert query.get("direction", "before") == "before"
        ids = [item["id"] for item in oldest_first]
        end = ids.index(query["cursor"]) if "cursor" in query else len(ids)
        items = oldest_first[max(end - self.page_size, 0) : end]
        return {
            "items": [
                item if item.get("damaged") else _checked(model, item) for item in reversed(items)
            ],
            "hasMore": end > self.page_size,
            "oldestCursor": items[0]["id"] if items else None,
            "newestCursor": items[-1]["id"] if items else None,
        }


def _time(message):
    return datetime.fromisoformat(message["timestamp"])


@contextmanager
def beeper_desktop():
    app = Beeper()

    class Handler(BaseHTTPRequestHandler):
        """It has no other method than GET, so any other fails the pass."""

        def do_GET(self):
            url = urlsplit(self.path)
            parts = [unquote(part) for part in url.path.split("/")[1:]]
            app.requests.append(parts)
            app.on_request(parts)
            status, reply = app.faults.get(tuple(parts[2:]), 200), None
            if self.headers["Authorization"] != f"Bearer {app.secret}":
                status = 401
            elif status == 200 and (reply := app.answer(parts, dict(parse_qsl(url.query)))) is None:
                status = 404
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        app.settings = {"url": f"http://127.0.0.1:{server.server_port}"}
        try:
            yield app
        finally:
            server.shutdown()
