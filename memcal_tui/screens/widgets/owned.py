"""Gives widgets and screens typed access to the app that they are in."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, cast

from memcal_tui.home import Home

if TYPE_CHECKING:
    from textual.dom import DOMNode

    from memcal_tui.screens.app import MemcalApp


class Owned:
    @property
    def memcal(self) -> "MemcalApp":
        return cast("MemcalApp", cast("DOMNode", self).app)

    @property
    def home(self) -> Home:
        return self.memcal.home

    @property
    def keys(self) -> Mapping[str, str]:
        return self.memcal.settings.keys
