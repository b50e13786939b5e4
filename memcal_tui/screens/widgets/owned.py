"""Gives widgets and screens typed access to the app that they are in."""

from collections.abc import Mapping
from typing import cast

from textual.dom import DOMNode

from memcal_tui.home import Home
from memcal_tui.screens.shell import Shell


class Owned:
    @property
    def memcal(self) -> Shell:
        return cast(Shell, cast(DOMNode, self).app)

    @property
    def home(self) -> Home:
        return self.memcal.home

    @property
    def keys(self) -> Mapping[str, str]:
        return self.memcal.settings.keys
