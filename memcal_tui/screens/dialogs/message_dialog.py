"""One message, whole."""

from functools import partial

from memcal_tui.api.views import message_view
from memcal_tui.home import Home
from memcal_tui.screens.dialogs.dialog import LiveShow, Shown
from memcal_tui.screens.sheet import BLANK, Line, Prose, facts
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.show.message_lines import byline
from memcal_tui.screens.styled_text import dim
from memcal_tui.text import printable

SHOWN_CHARS = 30_000


async def read_message(app: Shell, message_id: int) -> None:
    read = partial(_shown, app.home, message_id)
    if shown := await app.attempt(read):
        app.push_screen(LiveShow(f"M{message_id}", shown, read))


def _shown(home: Home, message_id: int) -> Shown:
    message = message_view.whole(home, message_id)
    text = message.text[:SHOWN_CHARS]
    about = [
        ("From", (message.sender, dim(f"  {message.address}"))),
        ("Sent", byline(home.clock, message, arrival=True)),
        ("In", f"{message.thread_name} ({message.source}, T{message.thread})"),
    ]
    lines: list[Line] = [*facts(about), BLANK, Prose(text, dim("│ "), ruled=True)]
    if message.truncated or len(message.text) > SHOWN_CHARS:
        lines.append(Prose(dim(f"It goes on. 'memcal open M{message_id}' prints all of it.")))
    return lines, printable(text)
