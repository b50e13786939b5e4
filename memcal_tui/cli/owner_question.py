"""Asks on the command line who the owner is."""

import re
import sys

from memcal_tui.api.owner import owner_names
from memcal_tui.cli.output import columns, say
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.text import counted


def ask_if_unknown(home: Home) -> None:
    """After collecting, if someone is there to answer."""
    if not home.config.owner.aliases and _is_terminal() and owner_names.likely(home):
        ask(home)


def ask(home: Home) -> None:
    aliases, offered = home.config.owner.aliases, owner_names.likely(home)
    say(f"You are: {', '.join(aliases)}." if aliases else "memcal does not know who you are.")
    if offered:
        say("Are any of these you too?" if aliases else "Which of these are you?")
        columns((f"  {n}", (one.name, "bold"), one.reason) for n, one in enumerate(offered, 1))
    if not _is_terminal():
        say('Add a name, address or number with: memcal me "Robin Vale" robin@example.org')
        return
    try:
        answer = input("Numbers from the list or your names, with commas between (Enter skips): ")
    except EOFError:
        return
    if re.fullmatch(r"\s*\d\d?([ ,]+\d\d?)*\s*", answer):
        answer = ",".join(answer.split())
    by_number = {str(n): one.name for n, one in enumerate(offered, 1)}
    names = [by_number.get(part, part) for part in map(str.strip, answer.split(",")) if part]
    if stray := [name for name in names if name.isdigit() and len(name) < 3]:
        raise Refusal(f"The list has no {stray[0]}. Run 'memcal me' to choose again.")
    if names:
        add(home, names)


def add(home: Home, names: list[str]) -> None:
    marked = counted(owner_names.add(home, names), "stored message")
    say(f"You are: {', '.join(home.config.owner.aliases)}. {marked} became yours.")


def _is_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()
