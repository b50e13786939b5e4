"""Asks who the owner is, offering the likely names."""

from functools import partial

from memcal_tui.api.owner import owner_names
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.dialogs.pickers import choose
from memcal_tui.screens.sheet import Prose
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.styled_text import Words, dim
from memcal_tui.text import one_line

_HEADING = "Who are you?"
_WHY = "Your own messages then count as yours. In mail, only an address does that."


async def ask_who(app: Shell) -> None:
    """Asks again after each answer, since people have a name in chats and an address in mail."""
    while True:
        offered = await app.attempt(partial(owner_names.likely, app.home))
        known = ", ".join(await app.attempt(lambda: app.home.config.owner.aliases) or ())
        intro = f"You are {known}. Is any of these you too?" if known else _WHY
        choices: list[tuple[str | None, Words, Words]] = [(None, "That is all", "")] * bool(known)
        choices += [(one.name, one.name, one.reason) for one in offered or ()]
        choices.append(("", "Type a name, address or number", ""))
        name = await choose(app, _HEADING, choices, intro) if offered or known else ""
        if name is None:
            return
        if not await (
            app.decide(*_adding(app, name)) if name else app.push_screen_wait(NameForm())
        ):
            return


def _adding(app: Shell, name: str) -> tuple[partial[int], str, partial[int]]:
    job = partial(owner_names.add, app.home, [name])
    done = f"Messages from {one_line(name, 40)} count as yours."
    return job, done, partial(owner_names.remove, app.home, [name])


class NameForm(Form):
    def __init__(self) -> None:
        field = Field("name", "You", example="your name in chats, your address or your number")
        super().__init__(_HEADING, [Prose(dim(_WHY))], [field])

    async def submit(self) -> bool:
        await self.memcal.carry_out(*_adding(self.memcal, self.typed("name")))
        return True
