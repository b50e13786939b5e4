"""A life with a stand-in model, and real Git to read its journal."""

import os
import subprocess
import tomllib

from memcal_tui import config
from memcal_tui.api.owner import dreaming


def git(home, *arguments):
    isolated = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    done = subprocess.run(
        ["git", "-C", home.path / "journal", *arguments],
        env={"PATH": os.environ["PATH"], **isolated},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def sound_journal(home):
    """Its commits, oldest first, once Git has accepted it."""
    git(home, "fsck", "--strict", "--full")
    assert git(home, "status", "--porcelain") == ""
    return git(home, "log", "--reverse", "--format=%an: %s").splitlines()


class Nights:
    def __init__(self, life, server):
        self.life, self.home, self.server = life, life.home, server
        self.choose("anthropic")

    def choose(self, provider, **more):
        self.set("model", **tomllib.loads(self.server.config(provider, **more))["model"])

    def set(self, table, **values):
        with config.editing(self.home.config_path) as document:
            document[table] = values

    def dream(self, **options):
        """One that must not fail."""
        run = dreaming.dream(self.home, **options)
        assert run.error is None
        return run

    def failing_dream(self):
        run = dreaming.dream(self.home)
        assert run.state == "failed"
        return run

    def changes(self, run):
        return dreaming.changes_of(self.home, run)

    def backlog(self):
        return [f"M{n}" for n in self.home.db.column("SELECT message_id FROM backlog ORDER BY 1")]

    def asked(self):
        return [message for sent in self.server.requests for message in sent.asked]

    def all_sent(self):
        return "\n".join(sent.text for sent in self.server.requests)

    def incidents(self, kind):
        return self.home.db.rows("SELECT subject, failed FROM incidents WHERE kind = ?", [kind])

    def assert_next_is_idle(self):
        calls, commits = len(self.server.requests), sound_journal(self.home)
        self.dream()
        assert (len(self.server.requests), sound_journal(self.home)) == (calls, commits)
