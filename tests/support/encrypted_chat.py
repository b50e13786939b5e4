"""An encrypted room on a real Synapse, between two people who use Element's SDK."""

from contextlib import closing
from datetime import UTC, datetime, timedelta

import msgspec

from memcal_tui.api import rpc
from memcal_tui.api.collector import Collector, vault_of
from memcal_tui.api.owner import source_admin
from memcal_tui.archive.coverage import coverage
from memcal_tui.config import SourceConfig
from memcal_tui.sources.matrix.sign_in import Login
from tests.support.matrix import PASSWORD

ENCRYPTION = {"type": "m.room.encryption", "content": {"algorithm": "m.megolm.v1.aes-sha2"}}
DAY = (datetime.now(UTC) + timedelta(days=2)).date().isoformat()
OLD_PLAN = f"Poker on {DAY}, my place, 14 Alder St"


class Chat:
    def __init__(self, account, sdk, home, folder):
        self.owner, self.friend, self.url = account.owner, account.friend, account.settings["url"]
        self.sdk, self.home, self.folder = sdk, home, folder
        self.recovery_key = sdk("start", self.owner, self.owner.token, self.owner.device)
        sdk("start", self.friend, self.friend.token, self.friend.device)
        self.room = account.new_room(name="family", initial_state=[ENCRYPTION])
        (folder / "recovery").write_text(self.recovery_key)
        (folder / "password").write_text(PASSWORD)
        self.recovery = {"recovery_key_command": f"cat {folder}/recovery"}

    def config(self, **settings):
        settings = {"url": self.url, "user": self.owner.id, **settings}
        return SourceConfig("matrix", "matrix", False, f"cat {self.folder}/password", settings)

    def connect(self, **settings):
        source_admin.add(self.home, self.config(**settings))
        self.collect()

    def await_device(self, signed=True):
        self.sdk("awaitDevice", self.friend, self.owner.id, self.login.tokens.device_id, signed)

    @property
    def login(self):
        return msgspec.json.decode(vault_of(self.home, "matrix").get("login"), type=Login)

    def say(self, text, *, new_key=False):
        if new_key:
            self.sdk("rotate", self.friend, self.room)
        return self.sdk("send", self.friend, self.room, {"msgtype": "m.text", "body": text})

    def edit(self, event, text):
        edit = {"msgtype": "m.text", "body": f"* {text}"}
        edit["m.new_content"] = {"msgtype": "m.text", "body": text}
        edit["m.relates_to"] = {"rel_type": "m.replace", "event_id": event}
        return self.sdk("send", self.friend, self.room, edit)

    def collect(self):
        """With a new collector each time, as after a restart."""
        with closing(Collector(self.home, self.home.config.sources["matrix"])) as collector:
            return collector.collect()

    def texts(self):
        return self.home.db.column("SELECT text FROM messages ORDER BY id")

    def gaps(self):
        return coverage(self.home)[0].gaps

    def devices(self):
        return [device["device_id"] for device in self.owner.call("GET", "devices")["devices"]]

    def plan(self):
        (old,) = rpc.call(self.home, "search", {"query": "alder"})["messages"]
        plan = {"title": "Poker", "start": DAY, "location": "14 Alder St"}
        evidence = [{"message": old["id"], "quote": OLD_PLAN}]
        return rpc.call(self.home, "add", plan | {"evidence": evidence})["event"]
