"""Getting a client id step by step, and waiting while the owner signs in."""

import asyncio
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar, Literal
from urllib.parse import quote

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType

from memcal_tui.api.owner import browser, signing_in, source_admin
from memcal_tui.api.owner.signing_in import SignIn
from memcal_tui.config import SourceConfig
from memcal_tui.errors import MemcalError, Refusal
from memcal_tui.home import Home
from memcal_tui.screens.dialogs.dialog import Answer, Ask, Dialog
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.dialogs.pickers import choose
from memcal_tui.screens.sheet import BLANK, Line, Prose, Row, Sheet
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.styled_text import Key, Styled, Words, accent, bad, bold, dim, info, warn
from memcal_tui.screens.widgets.pane import Pane
from memcal_tui.sources.oauth.oauth_providers import SetupStep

_CLIENT_SECRET = "client secret"
_Way = tuple[list[SetupStep], dict[str, str]]
"""The steps to go through, and the settings to fill in."""


async def choose_client(app: Shell, config: SourceConfig) -> dict[str, str] | None:
    """The settings to fill in: those of a client in use, or none yet. None if the owner left."""
    if (found := await app.attempt(partial(_client_choices, app.home, config))) is None:
        return None
    label = signing_in.provider_of(config).label
    intro = f"You sign in with a client of your own, so nobody stands between {label} and you."
    while choice := await choose(app, f"A client id from {label}", found, intro):
        steps, settings = choice
        place = 0
        while 0 <= place < len(steps):
            step = steps[place]
            dialog = _Step(f"Step {place + 1} of {len(steps)}: {step.title}", step.text, step.link)
            place += 1 if await app.push_screen_wait(dialog) else -1
        if place >= 0:
            return settings
    return None


def _client_choices(home: Home, config: SourceConfig) -> list[tuple[_Way, Words, Words]]:
    choices: list[tuple[_Way, Words, Words]] = []
    if in_use := signing_in.client_in_use(home, config):
        way = signing_in.setup_steps(config, has_client=True), in_use[1]
        choices.append((way, f"Use the same client as {in_use[0]}", ""))
    if steps := signing_in.setup_steps(config):
        choices.append(((steps, {}), "Show me how to get one", f"{len(steps)} steps, once."))
    return [*choices, (([], {}), "I have a client id", "")]


def client_fields(config: SourceConfig, known: Mapping[str, Any]) -> list[Field]:
    provider = signing_in.provider_of(config)
    fields = [Field("client_id", "Client id", str(known.get("client_id", "")))]
    if provider.needs_secret or not provider.endpoints:
        example = "empty keeps the last" if known.get("client_id") else "kept with the sign-in"
        fields.append(Field(_CLIENT_SECRET, "Client secret", example=example, secret=True))
    if provider.has_tenants:
        example = "only if the app is for one organisation"
        fields.append(Field("tenant", "Tenant", str(known.get("tenant", "")), example))
    return fields


def with_client(form: Form, config: SourceConfig) -> tuple[SourceConfig, str]:
    """The config with what was typed in `client_fields`, and the client secret."""
    if not form.typed("client_id"):
        raise Refusal("Fill in: Client id.")
    typed = {key: form.typed(key) for key in form.fields if key in signing_in.CLIENT_SETTINGS}
    secret = form.typed(_CLIENT_SECRET) if _CLIENT_SECRET in form.fields else ""
    return source_admin.with_changes(config, typed), secret


async def sign_in(app: Shell, config: SourceConfig, secret: str = "") -> tuple[SignIn, str] | None:
    """The tested attempt and what it would read, or None if the owner left. It saves nothing."""
    device = None
    while True:
        attempt = await app.background.read(partial(SignIn, app.home, config, secret, device))
        try:
            outcome = await app.push_screen_wait(_Waiting(attempt))
        finally:
            attempt.close()
        if isinstance(outcome, MemcalError):
            raise outcome
        if outcome is not False:
            return None if outcome is None else (attempt, outcome)
        device = not attempt.user_code


async def tell_where_kept(app: Shell, attempt: SignIn) -> None:
    if notice := await app.attempt(attempt.notice):
        await app.push_screen_wait(Ask("Where the sign-in is kept", [Prose(warn(notice))]))


async def sign_in_and_save(app: Shell, config: SourceConfig, secret: str = "") -> bool:
    """For a source that exists."""
    if (signed_in := await sign_in(app, config, secret)) is None:
        return False
    await app.carry_out(signed_in[0].save, f"Signed {config.name} in. It is being checked now.")
    await tell_where_kept(app, signed_in[0])
    return True


async def sign_in_again(app: Shell, config: SourceConfig) -> None:
    """It asks about the client only when the kept one will not do."""
    try:
        await sign_in_and_save(app, config)
    except MemcalError as error:
        await app.push_screen_wait(_ClientForm(config, str(error)))


class _ClientForm(Form):
    def __init__(self, config: SourceConfig, failure: str) -> None:
        fields = client_fields(config, config.settings)
        super().__init__(f"Sign {config.name} in", [], fields)
        self._config, self._failure = config, failure
        self.labels["submit"] = "Try again"

    def understood(self) -> list[Line]:
        return [Prose(bad(f"✗ {self._failure}"))]

    async def submit(self) -> bool:
        self._failure = "Not signed in yet."
        return await sign_in_and_save(self.memcal, *with_client(self, self._config))


class _WithLink(Dialog[Answer]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("browse copy")

    def __init__(self, heading: Words, link: str) -> None:
        super().__init__(heading)
        self._link, self._text = link, Pane("text", "bare")
        if link:
            self.labels["copy"] = "Copy link"
        if link and browser.has_browser():
            self.labels["browse"] = "Open link"

    def body(self) -> ComposeResult:
        yield self._text

    def write(self, lines: Sequence[Line]) -> None:
        self._text.show(Sheet("", [Row((line,)) for line in lines]))

    def link_line(self) -> Line:
        """The terminal can open it whole, though it is wrapped."""
        target = quote(self._link, "%/:?&=+@")
        return Prose(accent(Styled(f"link='{target}'", self._link)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action == "back" or action in self.labels

    def action_browse(self) -> None:
        browser.open_link(self._link)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._link)
        self.labels["copy"] = "Copied"
        self.refresh_bindings()


class _Step(_WithLink[bool]):
    BINDINGS: ClassVar[list[BindingType]] = bindings("submit")

    def __init__(self, heading: str, text: str, link: str) -> None:
        super().__init__(heading, link)
        self._lines = [*([self.link_line(), BLANK] if link else []), Prose(text)]
        self.labels["submit"] = "Next"

    def on_mount(self) -> None:
        self.write(self._lines)

    def action_submit(self) -> None:
        self.answer(True)

    on_pane_chosen = action_submit


class _Waiting(_WithLink[str | MemcalError | Literal[False]]):
    """Answers with what the source would read, a failure, or False for the other flow."""

    BINDINGS: ClassVar[list[BindingType]] = bindings("paste other_flow")

    def __init__(self, attempt: SignIn) -> None:
        super().__init__(f"Sign in to {attempt.provider.label}", attempt.link)
        self._attempt = attempt
        if not attempt.user_code:
            self.labels["paste"] = "Paste address"
        if attempt.has_codes:
            self.labels["other_flow"] = "Use a browser" if attempt.user_code else "Use a code"

    def on_mount(self) -> None:
        self._tell(info("↻ Waiting for you to sign in…"))
        if not self._attempt.user_code and browser.has_browser():
            self.action_browse()
        self.run_worker(self._follow())

    def _tell(self, state: Words) -> None:
        if code := self._attempt.user_code:
            first, then = "On any device, open", Prose(("and enter the code ", bold(code)))
        else:
            first = "Sign in at this link:"
            elsewhere = "A browser on another machine ends on a page that does not load. Press "
            then = Prose((dim(elsewhere), Key("paste"), dim(" and paste that page's address.")))
        self.write([Prose(first), self.link_line(), then, BLANK, Prose(state)])

    async def _follow(self) -> None:
        read = self.memcal.background.read
        outcome: str | MemcalError
        try:
            while not await read(self._attempt.poll):
                await asyncio.sleep(signing_in.POLL_SECONDS)
            self._tell(info("↻ Signed in. Testing the connection…"))
            outcome = await read(self._attempt.check)
        except MemcalError as error:
            outcome = error
        while self.app.screen is not self:
            if isinstance(self.app.screen, _PasteForm):
                self.app.screen.answer(None)
            await asyncio.sleep(signing_in.POLL_SECONDS)
        self.answer(outcome)

    def on_paste(self, event: events.Paste) -> None:
        try:
            self._attempt.paste(event.text)
        except Refusal as refusal:
            self._tell(bad(f"✗ {refusal}"))

    def action_paste(self) -> None:
        self.app.push_screen(_PasteForm(self._attempt))

    def action_other_flow(self) -> None:
        self.answer(False)


class _PasteForm(Form):
    def __init__(self, attempt: SignIn) -> None:
        field = Field("address", "Address", example="from the browser's address bar")
        super().__init__("Where the browser ended", [], [field])
        self._attempt = attempt

    async def submit(self) -> bool:
        self._attempt.paste(self.typed("address"))
        return True
