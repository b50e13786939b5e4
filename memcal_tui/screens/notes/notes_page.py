"""Notes by tier: proposals, contradictions, warnings, facts, the restricted and the faded."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from textual.binding import BindingType

from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.memory.notes import note_store
from memcal_tui.memory.notes.note_model import Note
from memcal_tui.screens.dialogs.dialog import Ask
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.notes import note_sheets
from memcal_tui.screens.page import Page
from memcal_tui.screens.sheet import Prose, Sheet
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.words import dim


def _managing(home: Home, act: str, note: int) -> Callable[[], Any]:
    """The write path loads the ORM, so it is imported in the writer's thread."""

    def job() -> object:

        from memcal_tui.memory.notes import note_actions

        return getattr(note_actions, act)(home, note)

    return job


class NotesPage(Page):
    BINDINGS: ClassVar[list[BindingType]] = bindings("add_note settle reject restrict archive")
    PANES = ("notes", "detail")
    FILTER = "Filter the notes"

    def load(self) -> dict[str, Sheet]:
        return {"notes": note_sheets.notes_sheet(self.home, self.filter, self.limits["notes"])}

    def detail(self, item: Any) -> Sheet:
        return note_sheets.note_sheet(self.home, item)

    @property
    def _note(self) -> Note:
        note: Note = self.list.item
        return note

    def allows(self, action: str) -> bool:
        note: Note | None = self.list.item
        proposed = note is not None and note.status == "proposed"
        return bool(
            {
                "settle": note and note.kind == "fact" and (note.disputed or proposed),
                "reject": proposed,
                "restrict": note,
                "archive": note,
            }.get(action, True)
        )

    def shown(self) -> None:
        self.hint = "A restricted note is yours alone: no assistant, model or journal gets it."
        if self.list.row:
            self.labels["restrict"] = "Share" if self._note.restricted else "Restrict"
            self.labels["archive"] = "Restore" if self._note.status in note_store.PAST else "Forget"
            self.labels["settle"] = "This is right"
            if self._note.status == "proposed":
                self.labels |= {"settle": "Confirm", "archive": ""}
                self.hint = "Check the note against its evidence."

    def _do(self, act: str, done: str) -> None:
        job = _managing(self.home, act, self._note.id)
        self.run_worker(self.memcal.decide(job, done.format(f"N{self._note.id}")))

    def action_settle(self) -> None:
        self._do("keep", "Kept {} as your own word.")

    def action_reject(self) -> None:
        self._do("forget", "Rejected {}.")

    def action_archive(self) -> None:
        if self._note.status in note_store.PAST:
            self._do("restore", "Restored {}.")
        else:
            self._do("forget", "Forgot {}.")

    def action_restrict(self) -> None:
        self.run_worker((self._share if self._note.restricted else self._restrict)(self._note))

    async def _share(self, note: Note) -> None:
        warning = dim("Assistants, the model and the journal will be able to read it.")
        lines = [Prose(note.text), Prose(warning)]
        question = Ask(f"Share N{note.id}?", lines, confirm="Share", reject="Keep it restricted")
        if await self.app.push_screen_wait(question) == "confirm":
            await self.memcal.decide(
                _managing(self.home, "unrestrict", note.id), f"Shared N{note.id}."
            )

    async def _restrict(self, note: Note) -> None:
        caveats: list[str] = []

        def job() -> object:
            restricted = _managing(self.home, "restrict", note.id)()
            caveats.extend(restricted.explained.splitlines()[1:])
            return restricted.change

        if await self.memcal.decide(job, f"Restricted N{note.id}.") and caveats:
            self.app.push_screen(Ask(f"N{note.id} is restricted", list(map(Prose, caveats))))

    def action_add_note(self) -> None:
        self.app.push_screen(NoteForm())


class NoteForm(Form):
    def __init__(self) -> None:
        fields = [
            Field("subject", "About", example="Sam"),
            Field("attribute", "What", example="allergic to"),
            Field("value", "Is", example="walnuts"),
            Field("restricted", "Restricted", "no", offers=("yes", "no")),
        ]
        super().__init__("New note", [], fields)
        self.labels["submit"] = "Save"

    async def submit(self) -> bool:
        restricted = self.typed("restricted").lower()
        if restricted not in ("yes", "y", "no", "n"):
            raise Refusal("Restricted is 'yes' or 'no'.")
        parts = [self.typed(name) for name in ("subject", "attribute", "value")]
        job = partial(_remember, self.home, *parts, restricted=restricted.startswith("y"))
        await self.memcal.carry_out(job, "Noted.")
        return True


def _remember(home: Home, subject: str, attribute: str, value: str, *, restricted: bool) -> object:
    from memcal_tui.memory.notes.remembering import remember

    return remember(home, "owner", subject, attribute, value, [], restricted=restricted).change
