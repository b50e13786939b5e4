"""npm's oidc-provider on loopback, and an owner who signs in to it.

`python -m tests.support.oidc` installs it ahead of the tests.
"""

import html
import re
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from tests.support.imap import USER
from tests.support.servers import free_port, npm_package, running

CLIENT_SECRET = "desktop-secret"
"""Of the client `desktop`. The client `public` has none."""


def installed():
    return npm_package("oidc-provider", "9.16.1")


def _node():
    node = shutil.which("node")
    version = subprocess.check_output([node, "--version"], env={}, text=True)
    if [int(part) for part in version[1:].split(".")[:2]] < [20, 18]:
        pytest.skip("oidc-provider needs Node 20.18 or later")
    return node


class Issuer:
    """It rotates every refresh token, and ends the grant when one is used twice."""

    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}"
        self.introspection_url = f"http://server:server@127.0.0.1:{port}/token/introspection"
        self._web = httpx.Client(trust_env=False, timeout=60)

    def control(self, **query):
        """`reset`; `lifetime` of access tokens; `delay` in ms; `drop` "access" or "grants"."""
        return self._web.get(f"{self.url}/test", params=query).json()

    def requests(self, grant_type):
        """The forms sent to the token endpoint, each with any `error` that it got."""
        return [form for form in self.control()["requests"] if grant_type in form["grant_type"]]

    def owner_of(self, token):
        return self._web.post(self.introspection_url, data={"token": token}).json().get("sub")

    def approve(self, link, code="", *, user=USER, decline=False, come_back=True):
        """Goes through its pages. Returns the last address, which `come_back` also visits."""
        assert link.startswith(self.url)
        with httpx.Client(trust_env=False, timeout=60) as browser:
            page = browser.get(link)
            for _ in range(20):
                if page.is_redirect:
                    address = str(page.next_request.url)
                    if not address.startswith(self.url):
                        if come_back:
                            assert "Close this tab" in browser.get(address).text
                        return address
                    page = browser.get(address)
                elif decline and (abort := re.search(r'href="([^"]+/abort)"', page.text)):
                    page = browser.get(page.url.join(abort[1]))
                elif form := re.search(r'<form[^>]* action="([^"]+)"', page.text):
                    fields = dict(re.findall(r'name="(\w+)" value="([^"]*)"', page.text))
                    fields.pop("abort", None)
                    fields |= {"user_code": code, "login": user, "password": "any"}
                    page = browser.post(page.url.join(html.unescape(form[1])), data=fields)
                else:
                    assert page.is_success, page.text
                    return str(page.url)
                if decline and code and "interrupted" in page.text:
                    return str(page.url)
        raise AssertionError(page.text)


@contextmanager
def issuer():
    root, port = installed(), free_port()
    command = [_node(), Path(__file__).with_suffix(".mjs"), root, str(port)]
    with tempfile.TemporaryDirectory() as folder, running(command, port, f"{folder}/log", env={}):
        yield Issuer(port)


if __name__ == "__main__":
    print(installed())
