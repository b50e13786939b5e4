"""A loopback stand-in for Slack's Web API, written from the reference of each method."""

import json
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlsplit

PEOPLE = {"U1": "Robin Vale", "U2": "Jordan Pike"}


class SlackWorkspace:
    """The owner, U1, shares #poker with Jordan, U2."""

    kind = "slack"
    secret = "xoxp-test-only"

    def __init__(self, now):
        self.now = now
        self.settings = {}
        self.conversations = {"C1": {"id": "C1", "name": "poker"}}
        self.posts = {"C1": {}}
        self.page_size = 100
        self.calls = []
        self.fault = lambda method, arguments: None
        """Gives an HTTP status or one of Slack's error codes, to answer with instead."""
        self.retry_after = 0

    def deliver(self, text, *, at=None, channel="C1", **fields):
        posts = self.posts.setdefault(channel, {})
        at = self.now() if at is None else at
        while (stamp := f"{at:.6f}") in posts:
            at += 0.001
        posts[stamp] = {"type": "message", "user": "U2", "ts": stamp, "text": text} | fields
        return stamp

    def edit(self, stamp, text):
        edited = {"user": "U2", "ts": f"{max(self.now(), float(stamp)) + 1:.6f}"}
        self.posts["C1"][stamp] |= {"text": text, "edited": edited}

    def delete(self, stamp):
        if self._replies("C1", stamp):
            self.posts["C1"][stamp] |= {"subtype": "tombstone", "text": "This message was deleted."}
        else:
            del self.posts["C1"][stamp]

    def auth_test(self):
        return {"user_id": "U1", "user": "robin", "team": "Acme"}

    def users_info(self, user):
        if user not in PEOPLE:
            return {"ok": False, "error": "user_not_found"}
        return {"user": {"id": user, "profile": {"real_name": PEOPLE[user], "display_name": ""}}}

    def users_conversations(self, types, exclude_archived, **paging):
        return self._page("channels", list(self.conversations.values()), **paging)

    def conversations_history(self, channel, oldest=0, latest="inf", **paging):
        listed = [
            self._with_thread(channel, post)
            for post in self._in_order(channel)[::-1]
            if float(oldest) < float(post["ts"]) < float(latest)
            and ("thread_ts" not in post or post.get("subtype") == "thread_broadcast")
        ]
        return self._page("messages", listed, **paging)

    def conversations_replies(self, channel, ts, **paging):
        if ts not in self.posts[channel]:
            return {"ok": False, "error": "thread_not_found"}
        page = self._page("messages", self._replies(channel, ts), **paging)
        page["messages"].insert(0, self._with_thread(channel, self.posts[channel][ts]))
        return page

    def search_messages(self, query, sort, count, page):
        assert query.startswith("after:") and sort == "timestamp"
        matches = [
            {
                "ts": post["ts"],
                "text": post["text"],
                "channel": {"id": channel, "name": "any"},
                "permalink": f"https://acme.slack.com/archives/{channel}/p{post['ts']}"
                + (f"?thread_ts={post['thread_ts']}" if "thread_ts" in post else ""),
            }
            for channel in self.posts
            for post in self._in_order(channel)
        ]
        matches.sort(key=lambda match: -float(match["ts"]))
        size = min(int(count), self.page_size)
        paging = {"page": int(page), "pages": -(-len(matches) // size)}
        return {"messages": {"matches": matches[(int(page) - 1) * size :][:size], "paging": paging}}

    def _in_order(self, channel):
        return sorted(self.posts.get(channel, {}).values(), key=lambda post: float(post["ts"]))

    def _replies(self, channel, parent):
        return [post for post in self._in_order(channel) if post.get("thread_ts") == parent]

    def _with_thread(self, channel, post):
        if not (replies := self._replies(channel, post["ts"])):
            return post
        last = replies[-1]["ts"]
        return post | {"thread_ts": post["ts"], "reply_count": len(replies), "latest_reply": last}

    def _page(self, key, items, limit, cursor=0):
        end = int(cursor) + min(int(limit), self.page_size)
        more = end < len(items)
        following = {"next_cursor": str(end) if more else ""}
        return {key: items[int(cursor) : end], "has_more": more, "response_metadata": following}


@contextmanager
def slack_workspace(now=time.time):
    workspace = SlackWorkspace(now)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            method, arguments = url.path.removeprefix("/api/"), dict(parse_qsl(url.query))
            workspace.calls.append((method, arguments))
            fault = workspace.fault(method, arguments)
            if self.headers["Authorization"] != f"Bearer {workspace.secret}":
                fault = "invalid_auth"
            if fault:
                reply = {"ok": False, "error": fault, "needed": "channels:history"}
            else:
                reply = {"ok": True} | getattr(workspace, method.replace(".", "_"))(**arguments)
            self.send_response(fault if fault and isinstance(fault, int) else 200)
            if fault == 429:
                self.send_header("Retry-After", str(workspace.retry_after))
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        workspace.settings = {"url": f"http://127.0.0.1:{server.server_port}/api"}
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield workspace
        finally:
            server.shutdown()
