"""One message, whole."""

from memcal_tui.archive import pages
from memcal_tui.screens.dialogs.dialog import Show
from memcal_tui.screens.sheet import BLANK, Line, Prose, facts
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.show.message_lines import byline
from memcal_tui.screens.words import dim
from memcal_tui.text import printable

SHOWN_CHARS = 30_000


async def read_message(app: Shell, number: int) -> None:
    home = app.home
    for message in await app.attempt(lambda: pages.fetch(home.db, [number], SHOWN_CHARS)) or ():
        about = [
            ("From", (message.sender, dim(f"  {message.address}"))),
            ("Sent", byline(home.clock, message)),
            ("In", f"{message.thread_name} ({message.source}, T{message.thread})"),
        ]
        lines: list[Line] = [*facts(about), BLANK, Prose(message.text, dim("│ "), ruled=True)]
        if message.truncated:
            lines.append(Prose(dim(f"It goes on. 'memcal open M{number}' prints all of it.")))
        app.push_screen(Show(f"M{number}", lines, printable(message.text)))
