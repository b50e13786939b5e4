"""Chooses a model, or none. Nothing is saved until the owner has read what will be sent where."""

from functools import partial
from typing import NamedTuple

from memcal_tui.api.owner import backlog_catch_up, dreaming
from memcal_tui.errors import Refusal
from memcal_tui.screens.dialogs.dialog import Ask
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.dialogs.pickers import choose
from memcal_tui.screens.dream.dream_jobs import dream_now
from memcal_tui.screens.sheet import Prose
from memcal_tui.screens.shell import Shell


class Kind(NamedTuple):
    label: str
    remark: str
    provider: str = ""
    name: str = ""
    address: str = ""


_KINDS = (
    Kind("None", "Nothing is sent anywhere. You review messages yourself."),
    Kind(
        "On this machine",
        "Ollama, llama.cpp or the like. Your messages stay here.",
        "openai",
        address="http://localhost:11434/v1",
    ),
    Kind("Anthropic", "Needs an API key.", "anthropic", "claude-sonnet-5-6"),
    Kind("Another server", "Any with OpenAI's API.", "openai"),
)


async def choose_model(app: Shell, why: str = "") -> None:
    if app.keeps_nothing():
        return
    intro = why or "Each night, a model can review new messages and update your plans."
    found = await app.background.read(dreaming.installed_programs)
    programs = [
        Kind(label, "On its own login. Needs no key.", name) for name, label in found.items()
    ]
    kinds = _KINDS[0], *programs, *_KINDS[1:]
    kind = await choose(app, "Choose a model", [(k, k.label, k.remark) for k in kinds], intro)
    if kind is None:
        return
    if not kind.provider:
        job = partial(dreaming.choose_model, app.home, None)
        await app.decide(job, "No model: nothing is sent anywhere.")
        return
    before = await app.attempt(partial(dreaming.model, app.home))
    if kind in programs:
        await _use(app, dreaming.checked_model(provider=kind.provider))
    else:
        await app.push_screen_wait(ModelForm(kind))
    if await app.attempt(partial(dreaming.model, app.home)) != before:
        await _offer_catching_up(app)


async def _use(app: Shell, chosen: dreaming.Model, key: str | None = None) -> bool:
    lines = [Prose(dreaming.disclosure(chosen).replace("\n", "\n\n"))]
    question = Ask("Use this model?", lines, confirm="Use it", reject="Do not")
    if await app.push_screen_wait(question) != "confirm":
        return False
    job = partial(dreaming.choose_model, app.home, chosen, key)
    await app.carry_out(job, f"Dream will use {chosen.described}.")
    return True


async def _offer_catching_up(app: Shell) -> None:
    if backlog := await app.attempt(partial(backlog_catch_up.estimate, app.home)):
        question = Ask("Catch up now?", [Prose(backlog.words)], confirm="Now", reject="By night")
        if await app.push_screen_wait(question) == "confirm":
            await dream_now(app, catch_up=True)


class ModelForm(Form):
    def __init__(self, kind: Kind) -> None:
        fields = [
            Field("name", "Model", kind.name, "its name on the server"),
            Field("key", "Key", example="if it needs one; goes to the keyring", secret=True),
            Field("key_command", "Or a command", example="that prints it: pass show model"),
        ]
        if kind.provider == "openai":
            fields.insert(1, Field("base_url", "Server", kind.address, "https://example.org/v1"))
        super().__init__(kind.label, [], fields)
        self._provider = kind.provider

    async def submit(self) -> bool:
        given = {name: self.typed(name) for name in self.fields}
        if not given["name"]:
            raise Refusal("Give the model's name.")
        key = given.pop("key") or None
        chosen = dreaming.checked_model(provider=self._provider, **given)
        if not key and not await self.memcal.background.read(partial(dreaming.has_key, chosen)):
            raise Refusal(f"There is no working key for {chosen.host}. Give one, or a command.")
        return await _use(self.memcal, chosen, key)
