"""Chooses where plans are published, or that they are not."""

from functools import partial

from memcal_tui.api.owner import publishing
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.dialogs.pickers import choose
from memcal_tui.screens.sheet import Prose
from memcal_tui.screens.shell import Shell

_INTRO = (
    "Plans from messages, and corrections that your calendar lacks, go to one calendar of "
    "memcal's own. Only titles, times and places are sent, and nobody is invited."
)
_SERVERS = ("https://caldav.icloud.com/", "https://caldav.fastmail.com/dav/")
_DONE = "Publishing to the calendar 'memcal'. Show it on your phone."


async def choose_publishing(app: Shell) -> None:
    if app.keeps_nothing():
        return
    accounts = publishing.caldav_sources(app.home)
    choices = [
        *(
            (("source", name), f"Beside {name}", "a new calendar in that account")
            for name in accounts
        ),
        (("caldav", ""), "A CalDAV account", "iCloud, Fastmail, Nextcloud; edits come back"),
        (("file", ""), "An .ics file", "for a calendar app to subscribe to"),
        (("off", ""), "Nowhere", "nothing more is written"),
    ]
    match await choose(app, "Publish to your phone's calendar", choices, _INTRO):
        case ("source", name):
            await _beside_source(app, name)
        case ("caldav", _):
            await app.push_screen_wait(CalDavForm())
        case ("file", _):
            await app.push_screen_wait(CalendarFileForm())
        case ("off", _):
            await app.decide(partial(publishing.turn_off, app.home), "Publishing is off.")


async def _beside_source(app: Shell, name: str) -> None:
    """Not as a write: those wait their turn, and a server may be slow."""
    app.say("Signing in…")
    try:
        await app.background.read(partial(publishing.use_source, app.home, name))
    except MemcalError as error:
        app.complain(error)
    else:
        await app.carry_out(lambda: None, _DONE)


class CalDavForm(Form):
    def __init__(self) -> None:
        fields = [
            Field("url", "Server", example="https://example.org/dav/", offers=_SERVERS),
            Field("user", "User", example="me@example.org"),
            Field(
                "password", "Password", example="an app password; goes to the keyring", secret=True
            ),
            Field("command", "Or a command", example="that prints it: pass show calendar"),
        ]
        intro = [Prose("memcal makes a calendar named 'memcal', and writes to no other.")]
        super().__init__("Publish to a CalDAV account", intro, fields)

    async def submit(self) -> bool:
        url, user, password, command = map(self.typed, self.fields)
        if not (url and user and bool(password) != bool(command)):
            raise Refusal("Give the server, the user, and either a password or a command.")
        self.remark("Signing in…")
        destination = publishing.ToCalDav(url, user, command or None)
        await self.memcal.background.read(
            partial(publishing.turn_on, self.home, destination, password or None)
        )
        await self.memcal.carry_out(lambda: None, _DONE)
        return True


class CalendarFileForm(Form):
    def __init__(self) -> None:
        intro = [Prose("memcal writes the whole file anew whenever a plan changes.")]
        super().__init__(
            "Publish to a file", intro, [Field("path", "File", "~/calendars/memcal.ics")]
        )

    async def submit(self) -> bool:
        if not (path := self.typed("path")):
            raise Refusal("Give the file's path.")
        job = partial(publishing.turn_on, self.home, publishing.ToFile(path))
        await self.memcal.carry_out(job, f"Publishing to {path}.")
        return True
