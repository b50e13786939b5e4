"""A real Synapse on loopback, and people who talk on it."""

import json
import subprocess
from contextlib import closing, contextmanager
from uuid import uuid4

import httpx

from tests.support.servers import free_port, running, tool_environment

PASSWORD = "a-test-only-password"
UNLIMITED = {"per_second": 10_000, "burst_count": 10_000}


@contextmanager
def synapse(folder, **settings):
    """Yields the server's URL. It takes seconds to start, so share one among tests."""
    port = free_port()
    folder.mkdir(parents=True, exist_ok=True)
    config = {
        "server_name": "localhost",
        "report_stats": False,
        "signing_key_path": str(folder / "key"),
        "media_store_path": str(folder / "media"),
        "database": {"name": "sqlite3", "args": {"database": ":memory:"}},
        "listeners": [
            {
                "port": port,
                "bind_addresses": ["127.0.0.1"],
                "type": "http",
                "resources": [{"names": ["client"]}],
            }
        ],
        "trusted_key_servers": [],
        "federation_domain_whitelist": [],
        "send_federation": False,
        "macaroon_secret_key": "test-only",
        "enable_registration": True,
        "enable_registration_without_verification": True,
        "bcrypt_rounds": 4,
        "rc_message": UNLIMITED,
        "rc_registration": UNLIMITED,
        "rc_room_creation": UNLIMITED,
        "rc_login": {"address": UNLIMITED, "account": UNLIMITED},
        "rc_joins": {"local": UNLIMITED},
        "rc_invites": dict.fromkeys(("per_room", "per_user", "per_issuer"), UNLIMITED),
    }
    (folder / "synapse.yaml").write_text(json.dumps(config | settings))
    python = tool_environment("synapse", "matrix-synapse") / "python"
    command = [python, "-m", "synapse.app.homeserver", "-c", folder / "synapse.yaml"]
    subprocess.run([*command, "--generate-keys"], check=True, capture_output=True, cwd=folder)
    with running(command, port, folder / "log", cwd=folder):
        yield f"http://127.0.0.1:{port}"


class Person:
    def __init__(self, url, name):
        self.http = httpx.Client(base_url=f"{url}/_matrix/client/v3/", timeout=60, trust_env=False)
        sign_up = {"username": f"{name.lower()}-{uuid4().hex[:8]}", "password": PASSWORD}
        account = self.call("POST", "register", sign_up | {"auth": {"type": "m.login.dummy"}})
        self.id, self.token = account["user_id"], account["access_token"]
        self.device = account["device_id"]
        self.http.headers["Authorization"] = f"Bearer {self.token}"
        self.call("PUT", f"profile/{self.id}/displayname", {"displayname": name})

    def call(self, method, path, body=None):
        response = self.http.request(method, path, json=body)
        assert response.is_success, response.text
        return response.json()

    def send(self, room, content, kind="m.room.message"):
        return self.call("PUT", f"rooms/{room}/send/{kind}/{uuid4()}", content)["event_id"]

    def say(self, room, text):
        return self.send(room, {"msgtype": "m.text", "body": text})

    def edit(self, room, event, text):
        return self.send(
            room,
            {
                "msgtype": "m.text",
                "body": f"* {text}",
                "m.new_content": {"msgtype": "m.text", "body": text},
                "m.relates_to": {"rel_type": "m.replace", "event_id": event},
            },
        )

    def redact(self, room, event):
        self.call("PUT", f"rooms/{room}/redact/{event}/{uuid4()}", {})


class MatrixAccount:
    """A new owner, who shares the room "poker group" with Jordan."""

    kind = "matrix"

    def __init__(self, url):
        self.owner, self.friend = Person(url, "Robin"), Person(url, "Jordan")
        self.settings, self.secret = {"url": url}, self.owner.token
        self.room = self.new_room(name="poker group")

    def new_room(self, join=True, **options):
        room = self.friend.call("POST", "createRoom", {"invite": [self.owner.id], **options})
        if join:
            self.owner.call("POST", f"join/{room['room_id']}", {})
        return room["room_id"]

    def deliver(self, text):
        return self.friend.say(self.room, text)

    def edit(self, event, text):
        return self.friend.edit(self.room, event, text)

    def delete(self, event):
        self.friend.redact(self.room, event)


@contextmanager
def matrix_account(url):
    account = MatrixAccount(url)
    with closing(account.owner.http), closing(account.friend.http):
        yield account
