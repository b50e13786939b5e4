"""Adds a source: the provider, its details, a live test, and how far back to review."""

from functools import partial
from itertools import count

from memcal_tui.api.owner import source_admin
from memcal_tui.config import SourceConfig
from memcal_tui.errors import Refusal
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.dialogs.pickers import Finder
from memcal_tui.screens.sheet import Cells, Column, Line, Prose, Row, Sheet
from memcal_tui.screens.shell import Shell
from memcal_tui.screens.sources import sign_in_dialogs
from memcal_tui.screens.sources.source_forms import how_far_back
from memcal_tui.screens.styled_text import Key, dim, good, info
from memcal_tui.sources import presets
from memcal_tui.sources.presets import Preset

_GROUPS = {
    "imap": "mail",
    "caldav": "calendar",
    "graph": "calendar",
    "ics": "calendar",
    "carddav": "contacts",
    "folder": "files",
}


def _providers(typed: str) -> Sheet:
    from memcal_tui.sources.registry import kinds

    known = {preset.kind for preset in presets.PRESETS.values()}
    plugged_in = [presets.preset(kind) for kind in kinds() if kind not in known]
    rows = [
        Row((Cells((preset.label, dim(group))),), preset.name, preset)
        for preset in (*presets.PRESETS.values(), *plugged_in)
        for group in [_GROUPS.get(preset.kind, "chat" if preset.kind in known else "plug-in")]
        if typed.lower() in f"{preset.label} {group}".lower()
    ]
    empty = "None matches. Any mail server works as 'Other mail', any export in a folder."
    return Sheet("", rows, columns=(Column(1), Column()), empty=empty)


async def add_source(app: Shell) -> None:
    if not app.keeps_nothing() and (
        preset := await app.push_screen_wait(Finder("Add a source", _providers))
    ):
        taken = await app.attempt(lambda: app.home.config.sources) or {}
        names = (preset.name + f"-{number}" * (number > 1) for number in count(1))
        draft = SourceConfig(
            next(name for name in names if name not in taken),
            preset.kind,
            False,
            None,
            preset.settings,
        )
        client = await sign_in_dialogs.choose_client(app, draft) if draft.oauth else {}
        if client is not None:
            await app.push_screen_wait(SourceForm(preset, draft, client))


class SourceForm(Form):
    def __init__(self, preset: Preset, draft: SourceConfig, client: dict[str, str]) -> None:
        fields = [Field(key, prompt) for key, prompt in preset.asks.items()]
        if draft.oauth:
            fields += sign_in_dialogs.client_fields(draft, client)
        if preset.or_command:
            fields.append(Field("command", "Or a command", example="that prints an access token"))
        if preset.secret:
            fields += [
                Field("secret", preset.secret, example="goes to the keyring", secret=True),
                Field("command", "Or a command", example="that prints it: pass show mail"),
            ]
        fields += [
            Field(key, offer.label, example=offer.example) for key, offer in preset.offers.items()
        ]
        fields.append(Field("name", "Call it", draft.name))
        super().__init__(preset.label, [Prose(preset.sign_in)], fields)
        self._preset = preset
        self.labels["submit"] = "Sign in" if draft.oauth else "Test the connection"

    def understood(self) -> list[Line]:
        does = "signs in" if "client_id" in self.fields else "tests it"
        return [Prose((Key("submit"), dim(f" {does}. Nothing is saved until that works.")))]

    async def submit(self) -> bool:
        home, preset, name = self.home, self._preset, self.typed("name")
        given = {key: self.typed(key) for key in self.fields}
        command, secret = given.get("command") or None, given.get("secret") or None
        if missing := [preset.asks[key] for key in preset.unanswered(given)]:
            raise Refusal(f"Fill in: {', '.join(missing)}.")
        if preset.secret and bool(command) == bool(secret):
            raise Refusal(f"Give either the {preset.secret.lower()} or a command that prints it.")
        filled = {key: given[key] for key in preset.asks}
        for key, offer in preset.offers.items():
            filled |= {key: offer.checked(given[key])} if given[key] else {}
        answers = {key: source_admin.read_setting(key, typed) for key, typed in filled.items()}
        config = preset.config(name, answers, command)
        if config.oauth:
            return await self._sign_in(*sign_in_dialogs.with_client(self, config))

        def test() -> str:
            source_admin.check_name(home, name)
            return source_admin.check(home, config, secret)

        self.remark(info("↻ Testing the connection…"))
        found = await self.memcal.background.read(test)
        self.remark(good(f"✓ {found}"))
        if (days := await how_far_back(self.memcal, good(f"✓ {found}\n\n"))) is None:
            return False
        job = partial(source_admin.add, home, config, secret, days)
        await self.memcal.carry_out(job, f"Added {name}. It is being collected now.")
        return True

    async def _sign_in(self, config: SourceConfig, client_secret: str) -> bool:
        app = self.memcal
        await app.background.read(partial(source_admin.check_name, self.home, config.name))
        if (signed_in := await sign_in_dialogs.sign_in(app, config, client_secret)) is None:
            return False
        attempt, found = signed_in
        if (days := await how_far_back(app, good(f"✓ {found}\n\n"))) is None:
            return False
        done = f"Added {config.name}. It is being collected now."
        await app.carry_out(partial(attempt.add, days), done)
        await sign_in_dialogs.tell_where_kept(app, attempt)
        return True
