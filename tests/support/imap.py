"""Real IMAP servers on loopback, and mail to put in them."""

import grp
import hashlib
import os
import pwd
import shutil
import socket
import ssl
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import format_datetime, make_msgid
from pathlib import Path

import pytest
import trustme
from imapclient import IMAPClient

from tests.support.servers import free_port, running, tool_environment

USER = "robin@example.org"
PASSWORD = "correct-horse"

DOVECOT_CONFIG = """
base_dir = {root}/run
state_dir = {root}/state
log_path = /dev/stderr
protocols = imap
listen = 127.0.0.1
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
first_valid_uid = 1
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
ssl_cert = <{root}/server.pem
ssl_key = <{root}/server.key
mail_location = maildir:~/Maildir
mail_fsync = never
{token_check}
passdb {{
  driver = passwd-file
  args = {root}/users
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={root}/home
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {plain_port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
namespace inbox {{
  inbox = yes
  separator = /
  mailbox Outgoing {{
    special_use = \\Sent
  }}
  mailbox Rubbish {{
    special_use = \\Junk
  }}
  mailbox Everything {{
    special_use = \\All
  }}
}}
"""
DOVECOT_TOKEN_CHECK = """
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {root}/oauth2
}}
"""
DOVECOT_OAUTH2 = """
introspection_mode = post
introspection_url = {url}
username_attribute = sub
active_attribute = active
active_value = true
"""


def mail(
    text="Hello.",
    *,
    subject="Poker",
    sender="Jordan Lee <jordan@example.org>",
    sent_at=None,
    message_id=None,
    references=(),
    headers=None,
    html=None,
    files=None,
):
    """A mail's bytes. `sent_at` is a datetime or ISO text; ids may leave out their brackets."""
    if isinstance(sent_at, str):
        sent_at = datetime.fromisoformat(sent_at)
    message = EmailMessage(SMTP)
    message["From"], message["To"], message["Subject"] = sender, USER, subject
    message["Date"] = format_datetime(sent_at or datetime.now(UTC))
    message["Message-ID"] = _bracketed(message_id or make_msgid(domain="example.org"))
    if references:
        message["References"] = " ".join(map(_bracketed, references))
        message["In-Reply-To"] = _bracketed(references[-1])
    for name, value in (headers or {}).items():
        message[name] = value
    message.set_content(text)
    if html:
        message.add_alternative(html, subtype="html")
    for name, content in (files or {}).items():
        message.add_attachment(content, "application", "octet-stream", filename=name)
    return message.as_bytes()


def _bracketed(identifier):
    return f"<{identifier.strip('<>')}>"


@dataclass
class MailServer:
    settings: dict
    """The source's table, without `kind` and `password_command`."""
    plain_port: int
    root: Path
    password: str = PASSWORD
    _client: IMAPClient | None = field(default=None, repr=False)

    @property
    def client(self):
        """The owner's other mail program."""
        if self._client is None:
            self._client = IMAPClient("127.0.0.1", self.plain_port, ssl=False, timeout=60)
            self._client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._client.login(USER, PASSWORD)
        return self._client

    def deliver(self, raw, folder="INBOX", *, stored_at=None, flags=()):
        if folder != "INBOX" and not self.client.folder_exists(folder):
            self.client.create_folder(folder)
        self.client.append(folder, raw, flags, stored_at)

    def flags(self, folder="INBOX"):
        r"""Each mail's flags as a set of text, such as `\Seen`, oldest first."""
        self.client.select_folder(folder, readonly=True)
        found = self.client.get_flags(self.client.search())
        return [{flag.decode() for flag in found[uid]} - {"\\Recent"} for uid in sorted(found)]

    def fingerprint(self):
        certificate = ssl.PEM_cert_to_DER_cert((self.root / "server.pem").read_text())
        return hashlib.sha256(certificate).hexdigest()


@contextmanager
def _serving(command, root, port, **settings):
    server = MailServer({"host": "127.0.0.1", "user": USER, "port": port, **settings}, port, root)
    with running(command, port, root / "log"):
        try:
            yield server
        finally:
            if server._client is not None:
                server._client.shutdown()


@contextmanager
def pymap():
    """Without encryption or special-use flags."""
    program = tool_environment("pymap", "pymap==0.36.7") / "pymap"
    with tempfile.TemporaryDirectory(prefix="pymap") as folder:
        root, port = Path(folder), free_port()
        command = [program, "--host", "127.0.0.1", "--port", str(port), "--no-tls"]
        command += ["--pid-file", root / "pid"]
        for service in ("managesieve", "admin", "swim"):
            command += ["--no-service", service]
        command += ["dict", "--demo-user", USER, "--demo-password", PASSWORD]
        with _serving(command, root, port, security="none") as server:
            yield server


@contextmanager
def dovecot(introspection_url=None):
    """With TLS. Outgoing, Rubbish and Everything get special-use flags once they are made.

    It asks `introspection_url` about tokens. Without one, the password serves as a token.
    """
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        assert os.environ.get("CI") != "true", "CI needs Dovecot: install dovecot-imapd."
        pytest.skip("Dovecot is not installed.")
    account = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
    # Not pytest's folder: the path must be short for sockets, and open to the server's user.
    with tempfile.TemporaryDirectory(prefix="dove", dir="/tmp", ignore_cleanup_errors=True) as name:
        root, plain_port, tls_port = Path(name), free_port(), free_port()
        root.chmod(0o755)
        (root / "home").mkdir()
        os.chown(root / "home", account.pw_uid, account.pw_gid)
        (root / "users").write_text(f"{USER}:{{PLAIN}}{PASSWORD}\n")
        authority = trustme.CA()
        issued = authority.issue_cert("127.0.0.1", "localhost")
        authority.cert_pem.write_to_path(root / "ca.pem")
        issued.cert_chain_pems[0].write_to_path(root / "server.pem")
        issued.private_key_pem.write_to_path(root / "server.key")
        (root / "oauth2").write_text(DOVECOT_OAUTH2.format(url=introspection_url))
        (root / "config").write_text(
            DOVECOT_CONFIG.format(
                root=root,
                token_check=DOVECOT_TOKEN_CHECK.format(root=root) if introspection_url else "",
                user=account.pw_name,
                group=grp.getgrgid(account.pw_gid).gr_name,
                plain_port=plain_port,
                tls_port=tls_port,
            )
        )
        command = [program, "-F", "-c", root / "config"]
        with _serving(command, root, plain_port, certificate=str(root / "ca.pem")) as server:
            server.settings["port"] = tls_port
            yield server
