"""A source's settings, cut-off, secret and removal."""

from functools import partial

from memcal_tui.api.owner import signing_in, source_admin
from memcal_tui.api.views.row_types import HISTORY_DAYS
from memcal_tui.clock import DAY
from memcal_tui.config import SourceConfig
from memcal_tui.errors import Refusal
from memcal_tui.screens.dialogs.dialog import Ask
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.dialogs.pickers import choose
from memcal_tui.screens.sheet import Prose
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.sources import sign_in_dialogs
from memcal_tui.screens.styled_text import Words, dim, info
from memcal_tui.sources.registry import source_class

_ANOTHER, _COMMAND, _SECRET = "another setting", "secret command", "new secret"
_OLDER = "Older messages are kept as history: you can search them, but they wait for no review."


async def how_far_back(app: Shell, news: Words = "") -> int | None:
    """In days."""
    choices = [
        (HISTORY_DAYS, f"The last {HISTORY_DAYS} days", "Finds most plans that are still to come."),
        (7, "The last week", ""),
        (0, "Start from now", ""),
        (90, "The last 90 days", ""),
        (365, "The last year", ""),
    ]
    return await choose(app, "How far back should it review?", choices, (news, _OLDER))


async def move_cutoff(app: Shell, name: str) -> None:
    if (days := await how_far_back(app)) is None:
        return

    def move() -> None:
        source_admin.review_from(app.home, name, app.home.clock.now() - days * DAY)

    await app.decide(move, f"Reviewing {name} from {f'{days} days back' if days else 'now'}.")


async def remove(app: Shell, name: str) -> None:
    kept = "It is no longer checked, and its secret is forgotten. Its messages stay in the archive."
    question = Ask(f"Remove {name}?", [Prose(kept)], confirm="Remove", reject="Keep")
    if await app.push_screen_wait(question) == "confirm":
        await app.decide(partial(source_admin.remove, app.home, name), f"Removed {name}.")


async def change_settings(app: Shell, name: str) -> None:
    def read() -> tuple[SourceConfig, bool]:
        config = source_admin.configured(app.home, name)
        return config, not config.oauth and source_class(config.kind).secret_name is not None

    if found := await app.attempt(read):
        app.push_screen(SettingsForm(*found))


async def renew_access(app: Shell, name: str) -> None:
    if config := await app.attempt(partial(source_admin.configured, app.home, name)):
        if config.oauth:
            await sign_in_dialogs.sign_in_again(app, config)
        else:
            app.push_screen(SecretForm(name))


class SettingsForm(Form):
    def __init__(self, config: SourceConfig, has_secret: bool) -> None:
        fields = [
            Field(key, key, source_admin.setting_text(value))
            for key, value in config.settings.items()
        ]
        fields.append(Field(_ANOTHER, "Another", example="key=value, to add a setting"))
        if has_secret:
            fields.append(Field(_COMMAND, "Secret command", config.secret_command or "", "if any"))
        if has_secret and not config.secret_command:
            fields.append(Field(_SECRET, "New secret", example="empty keeps it", secret=True))
        intro = "Its messages and plans stay. Another account is read from the start."
        super().__init__(f"Settings of {config.name}", [Prose(dim(intro))], fields)
        self._config = config
        self.labels["submit"] = "Test and save"

    async def submit(self) -> bool:
        home, before = self.home, self._config
        typed = {
            key: self.typed(key)
            for key, value in before.settings.items()
            if self.typed(key) != source_admin.setting_text(value)
        }
        if another := self.typed(_ANOTHER):
            key, equals, value = another.partition("=")
            if not equals:
                raise Refusal("Write another setting as key=value.")
            typed[key.strip()] = value.strip()
        settings = {key: source_admin.read_setting(key, value) for key, value in typed.items()}
        command = self.typed(_COMMAND) if _COMMAND in self.fields else None
        config = source_admin.with_changes(before, settings, command)
        secret = (self.typed(_SECRET) or None) if _SECRET in self.fields else None
        if secret and config.secret_command:
            raise Refusal("Give either a new secret or a command that prints it.")
        if signing_in.needs_new_grant(before, config):
            await sign_in_dialogs.sign_in_again(self.memcal, config)
            return True
        self.remark(info("↻ Testing the connection…"))
        await self.memcal.background.read(partial(source_admin.check, home, config, secret))
        job = partial(source_admin.change, home, config, secret)
        await self.memcal.carry_out(job, f"Changed {config.name}. It is being checked now.")
        return True


class SecretForm(Form):
    def __init__(self, source: str) -> None:
        intro = [Prose(dim("It goes to the system's keyring, and the source is checked at once."))]
        super().__init__(
            f"New secret for {source}", intro, [Field("secret", "Secret", secret=True)]
        )
        self._source = source

    async def submit(self) -> bool:
        if not self.typed("secret"):
            raise Refusal("Type the new password or token.")
        job = partial(source_admin.set_secret, self.home, self._source, self.typed("secret"))
        await self.memcal.carry_out(job, f"Saved the secret for {self._source}.")
        return True
