"""The commands as whole processes, from oidc-provider to a login on Dovecot."""

import re
import subprocess
import sys
from contextlib import contextmanager

import pytest

from memcal_tui.api.collector import vault_of
from memcal_tui.home import Home
from memcal_tui.sources.oauth import grants
from tests.support import imap, oidc
from tests.support.servers import eventually
from tests.support.wire import MEMCAL, environment, memcal

FOLLOW_LINK = """#!{python}
import sys
sys.path.insert(0, {root!r})
from tests.support.oidc import Issuer
Issuer({port}).approve(sys.argv[1])
"""


class Terminal:
    def __init__(self, process):
        self.process, self.shown = process, ""

    def until(self, pattern):
        start = len(self.shown)
        while not (found := re.search(pattern, self.shown[start:])):
            line = self.process.stdout.readline()
            assert line, self.shown
            self.shown += line
        return found[0]

    def type(self, line):
        print(line, file=self.process.stdin, flush=True)

    def finish(self):
        self.shown += self.process.communicate(timeout=60)[0]
        return self.process.returncode


@contextmanager
def terminal(home, *arguments, **variables):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    variables = environment(home) | variables
    with subprocess.Popen([MEMCAL, *arguments], env=variables, text=True, **pipes) as process:
        try:
            yield Terminal(process)
        finally:
            process.kill()


def settings(**given):
    return [word for key, value in given.items() for word in ("--set", f"{key}={value}")]


@pytest.fixture
def adding(issuer, mailbox):
    given = settings(**mailbox.settings, oauth=issuer.url, client_id="public")
    return ["source", "add", "imap", "--name", "mail", *given]


@pytest.fixture
def through_browser(issuer, home_path):
    def run(*arguments, **owner):
        with terminal(home_path, *arguments) as shell:
            issuer.approve(shell.until(r"http://\S+/auth\?\S+"), **owner)
            return shell.finish(), shell.shown

    return run


@pytest.fixture
def home(home_path, adding, through_browser):
    status, shown = through_browser(*adding, "--browser")
    assert status == 0, shown
    return home_path


def ok(home, *arguments):
    done = memcal(home, *arguments)
    assert done.returncode == 0, done.stderr
    return done.stdout


def kept(home):
    return grants.kept(vault_of(Home(home), "mail"))


def test_a_browser_is_opened_and_its_return_ends_in_a_login(
    home_path, adding, issuer, pytestconfig
):
    browser = home_path / "browser"
    port, root = issuer.url.rpartition(":")[2], str(pytestconfig.rootpath)
    browser.write_text(FOLLOW_LINK.format(python=sys.executable, root=root, port=port))
    browser.chmod(0o700)
    with terminal(home_path, *adding, BROWSER=str(browser)) as shell:
        assert shell.finish() == 0, shell.shown
    assert f"Signed in as {imap.USER}" in shell.shown
    assert shell.shown.count("There is no keyring") == 1
    assert issuer.requests("authorization_code")[0]["code_verifier"]
    assert "1 new" in ok(home_path, "ingest", "mail")


def test_with_no_browser_a_device_code_ends_in_a_login(home_path, adding, issuer):
    with terminal(home_path, *adding) as shell:
        link, code = shell.until(r"http://\S+/device"), shell.until(r"[A-Z]{4}-[A-Z]{4}")
        assert eventually(lambda: issuer.requests("device_code"))[0]["error"]
        issuer.approve(link, code)
        assert shell.finish() == 0, shell.shown
    assert "1 new" in ok(home_path, "ingest", "mail")


def test_a_browser_on_another_machine_is_answered_by_pasting(home_path, adding, issuer):
    with terminal(home_path, *adding, "--browser") as shell:
        link = shell.until(r"http://\S+/auth\?\S+")
        address = issuer.approve(link, come_back=False)
        shell.type(link)
        shell.until("not where the browser ended")
        shell.type(address.replace("state=", "state=older"))
        shell.until("from another sign-in")
        shell.type(f" {address} ")
        assert shell.finish() == 0, shell.shown
    assert "Signed in" in ok(home_path, "source", "test", "mail")


@pytest.mark.parametrize(
    ("owner", "said"),
    [({"decline": True}, "was declined"), ({"user": "sam@example.org"}, "sign in as that account")],
)
def test_a_sign_in_that_fails_saves_nothing(home_path, adding, through_browser, owner, said):
    status, shown = through_browser(*adding, "--browser", **owner)
    assert status == 1 and said in shown
    assert not Home(home_path).config.sources and not (home_path / "secrets").exists()


def test_signing_in_to_the_wrong_account_keeps_the_grant_that_works(home, through_browser):
    before = kept(home)
    assert through_browser("source", "login", "mail", "--browser", user="sam@example.org")[0] == 1
    assert kept(home) == before and "Signed in" in ok(home, "source", "test", "mail")


def test_an_expired_token_is_renewed_before_it_is_used(home_path, adding, through_browser, issuer):
    issuer.control(lifetime=2)
    assert through_browser(*adding, "--browser")[0] == 0
    for _ in range(2):
        before = kept(home_path)
        eventually(lambda token=before.access_token: not issuer.owner_of(token))
        assert "Signed in" in ok(home_path, "source", "test", "mail")
        assert kept(home_path).refresh_token != before.refresh_token
    assert not any(request.get("error") for request in issuer.requests("refresh_token"))


def test_processes_that_are_refused_at_once_refresh_once_between_them(home, issuer):
    # The slow answer keeps the first refresh open until every process has met the refusal.
    issuer.control(drop="access", delay=1500)
    command = [MEMCAL, "source", "test", "mail"]
    processes = [subprocess.Popen(command, env=environment(home)) for _ in range(5)]
    assert [process.wait() for process in processes] == [0] * 5
    assert len(issuer.requests("refresh_token")) == 1
    issuer.control(drop="access", delay=0)
    assert "1 new" in ok(home, "ingest", "mail")


def test_an_ended_grant_is_told_with_its_remedy_and_one_command_mends_it(
    home, issuer, through_browser
):
    ok(home, "ingest", "mail")
    issuer.control(drop="grants")
    issuer.control(drop="access")
    assert memcal(home, "ingest", "mail").returncode == 1
    remedy = "The sign-in has ended. Sign in again, in the app or with 'memcal source login mail'."
    assert remedy in ok(home, "brief") and remedy in ok(home, "source", "list")
    status, shown = through_browser("source", "login", "mail", "--browser")
    assert status == 0 and "It goes on where it was." in shown
    ok(home, "ingest", "all", "--due")
    assert "has ended" not in ok(home, "brief")


def test_tokens_are_only_in_the_vault_and_go_with_the_source(home_path, adding, issuer, tmp_path):
    arguments = [word.replace("=public", "=desktop") for word in adding]
    ok(home_path, *arguments, "--no-test")
    assert "not signed in" in memcal(home_path, "ingest", "mail").stderr
    with terminal(home_path, "source", "login", "mail", "--browser", "--new-client") as shell:
        shell.type(oidc.CLIENT_SECRET)
        issuer.approve(shell.until(r"http://\S+/auth\?\S+"))
        assert shell.finish() == 0, shell.shown
    issuer.control(drop="access")
    ok(home_path, "ingest", "mail")
    ok(home_path, "backup", tmp_path / "backup")
    ok(home_path, "export", tmp_path / "export.json")
    secrets = [oidc.CLIENT_SECRET, *issuer.control()["tokens"]]

    def holders():
        files = (path for root in (home_path, tmp_path) for path in root.rglob("*"))
        return [
            (path.name, path.stat().st_mode & 0o777)
            for path in files
            if path.is_file() and any(secret.encode() in path.read_bytes() for secret in secrets)
        ]

    assert holders() == [("grant.secret", 0o600)]
    assert not any(secret in shell.shown for secret in secrets)
    ok(home_path, "source", "remove", "mail")
    assert holders() == []


def test_a_source_with_a_password_moves_to_signing_in_and_keeps_its_place(
    home_path, mailbox, issuer
):
    password = ["--secret-command", f"echo {imap.PASSWORD}"]
    ok(home_path, "source", "add", "imap", *settings(**mailbox.settings), *password)
    assert "does not sign in" in memcal(home_path, "source", "login", "imap").stderr
    change = ["source", "set", "imap", f"oauth={issuer.url}", "client_id=public"]
    with terminal(home_path, *change) as shell:
        issuer.approve(shell.until(r"http://\S+/device"), shell.until(r"[A-Z]{4}-[A-Z]{4}"))
        assert shell.finish() == 0 and "It goes on where it was." in shell.shown
    assert "source login imap" in memcal(home_path, "source", "secret", "imap").stderr
    assert "Signed in" in ok(home_path, "source", "set", "imap", "oauth=")
    assert not vault_of(Home(home_path), "imap").exists()


def test_outlook_still_takes_a_command_that_prints_a_token(home, mailbox):
    command = ["--secret-command", f"echo {kept(home).access_token}"]
    assert "Signed in" in ok(
        home, "source", "add", "outlook", *settings(**mailbox.settings), *command
    )


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"client_id": ""}, "client_id=ID"),
        ({"client_id": "unknown"}, "client id or its secret is not accepted"),
        ({"client_secret": "x"}, "must not hold a client_secret"),
        ({"oauth": "yahoo"}, 'Set oauth to "google" or "microsoft" or the URL'),
    ],
)
def test_bad_settings_are_refused_with_a_remedy(home_path, adding, given, said):
    done = memcal(home_path, *adding, *settings(**given))
    assert done.returncode == 1 and said in done.stderr
