"""Notes by tier: proposals, contradictions, warnings, facts, the restricted and the faded."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from textual.binding import BindingType

from memcal_tui.api.owner import owner_actions
from memcal_tui.api.views import note_tiers
from memcal_tui.api.views.row_types import Note
from memcal_tui.errors import Refusal
from memcal_tui.home import Home
from memcal_tui.screens.dialogs.dialog import Ask
from memcal_tui.screens.dialogs.form import Field, Form
from memcal_tui.screens.notes import note_sheets
from memcal_tui.screens.page import Page
from memcal_tui.screens.sheet import Prose, Sheet
from memcal_tui.screens.shortcuts import bindings
from memcal_tui.screens.styled_text import dim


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
            self.labels["archive"] = "Restore" if note_tiers.is_past(self._note) else "Forget"
            self.labels["settle"] = "This is right"
            if self._note.status == "proposed":
                self.labels |= {"settle": "Confirm", "archive": ""}
                self.hint = "Check the note against its evidence."

    def _do(self, decision: Callable[[Home, int], int], done: str) -> None:
        job = partial(decision, self.home, self._note.id)
        self.run_worker(self.memcal.decide(job, done.format(f"N{self._note.id}")))

    def action_settle(self) -> None:
        self._do(owner_actions.keep_note, "Kept {} as your own word.")

    def action_reject(self) -> None:
        self._do(owner_actions.forget_note, "Rejected {}.")

    def action_archive(self) -> None:
        if note_tiers.is_past(self._note):
            self._do(owner_actions.restore_note, "Restored {}.")
        else:
            self._do(owner_actions.forget_note, "Forgot {}.")

    def action_restrict(self) -> None:
        self.run_worker((self._share if self._note.restricted else self._restrict)(self._note))

    async def _share(self, note: Note) -> None:
        warning = dim("Assistants, the model and the journal will be able to read it.")
        lines = [Prose(note.text), Prose(warning)]
        question = Ask(f"Share N{note.id}?", lines, confirm="Share", reject="Keep it restricted")
        if await self.app.push_screen_wait(question) == "confirm":
            await self.memcal.decide(
                partial(owner_actions.share_note, self.home, note.id), f"Shared N{note.id}."
            )

    async def _restrict(self, note: Note) -> None:
        caveats: list[str] = []

        def job() -> object:
            restricted = owner_actions.restrict_note(self.home, note.id)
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
        write = partial(owner_actions.remember, self.home, *parts, restricted=restricted[0] == "y")
        await self.memcal.carry_out(lambda: write().change, "Noted.")
        return True
