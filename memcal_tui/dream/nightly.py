"""One night's pass. Each step finds its own work, so running it again after a kill repeats none."""

import threading
from collections.abc import Callable

from memcal_tui import gate, journal
from memcal_tui.archive import messages
from memcal_tui.dream import calibration, curation
from memcal_tui.dream.dream_config import chosen_model
from memcal_tui.dream.llm.model_client import ModelClient
from memcal_tui.dream.records import call_records, run_records
from memcal_tui.dream.review import reread_queue, review_loop
from memcal_tui.dream.review.sending import Stopped
from memcal_tui.errors import MemcalError
from memcal_tui.grading import grades
from memcal_tui.home import Home
from memcal_tui.memory.events.calendar import entry_copying
from memcal_tui.memory.loose_ends import UNSETTLED_DAYS, unsettled
from memcal_tui.memory.notes import note_store
from memcal_tui.store.dream_status import Run
from memcal_tui.text import counted

Progress = Callable[[str, float | None], None]
"""Takes the step's name, and its share done if that is known."""


class NightlyRun:
    """Run it with the dream lock held."""

    def __init__(
        self,
        home: Home,
        progress: Progress,
        stop: threading.Event,
        describe: Callable[[Exception], str],
    ) -> None:
        self.home, self.progress, self.stop, self.describe = home, progress, stop, describe
        self.errors: list[str] = []
        try:
            self.model = chosen_model(home.config)
        except MemcalError as error:
            self.model, self.errors = None, [describe(error)]
        self.client = ModelClient(self.model, stop) if self.model else None

    def run(self, cause: str) -> Run:
        """A step that fails is reported, and the others still run."""
        home = self.home
        run = run_records.begin_or_resume(home, cause, self.model)
        steps: dict[str, Callable[[], list[str] | None]] = {
            "Resuming": lambda: review_loop.finish_unsettled(home, run, self.client),
            "Catching up": self._catch_up,
            "Calendar proposals": self._apply_proposals,
            "Review": lambda: self._review(run),
            "Loose ends": self._end_unsettled,
            "Grading answers": self._grade,
            "Curation": self._curate,
            "Calibration": lambda: [f"Calibration: {calibration.calibrate(home)}"],
            "Journal": lambda: journal.catch_up(home, verify=True),
        }
        remarks: list[str] = []
        for name, step in steps.items():
            if self.stop.is_set():
                raise Stopped
            self.progress(name, None)
            try:
                remarks += step() or []
            except Stopped:
                raise
            except Exception as error:
                self.errors.append(f"{name}: {self.describe(error)}")
            self.progress(name, 1)
        remarks += self._what_remains() + self._proposed_notes()
        failure = " ".join(self.errors) or None
        return run_records.end(home, run, "failed" if failure else "done", failure, remarks)

    def _catch_up(self) -> None:
        """The steps after ingest that a crash may have left, and dream's own bookkeeping."""
        home = self.home
        entry_copying.copy_entries(home)
        with home.db.writing():
            call_records.expire(home.db, home.clock.now())
        gate.run(home)
        reread_queue.catch_up(home)

    def _apply_proposals(self) -> None:
        entry_copying.apply_proposals(self.home)

    def _review(self, run: Run) -> None:
        if self.client:
            through = messages.newest_id(self.home.db)
            failed = review_loop.review(
                self.home, run, self.client, through, lambda share: self.progress("Review", share)
            )
            self.errors += [failed] if failed else []
        gate.run(self.home)

    def _end_unsettled(self) -> list[str]:
        unsettled.close_those_planned(self.home)
        dropped = ", ".join(f"L{item_id}" for item_id in unsettled.drop_untouched(self.home))
        return [f"Dropped, unsettled for {UNSETTLED_DAYS} days: {dropped}."] if dropped else []

    def _grade(self) -> None:
        grades.grade_turns(self.home)

    def _curate(self) -> None:
        curation.curate(self.home)

    def _what_remains(self) -> list[str]:
        unread, held = review_loop.remaining(self.home, self.model.reader if self.model else "")
        lines = []
        if not self.model:
            lines.append(
                f"No model is chosen, so nothing was sent and {counted(unread, 'message')} "
                "went unreviewed. 'memcal model' shows how to choose one."
            )
        elif unread:
            lines.append(f"Still unreviewed, for the next dream: {counted(unread, 'message')}.")
        if held:
            lines.append(f"Read, but left open for you: {counted(held, 'message')}.")
        return lines or ["Nothing is left unreviewed."]

    def _proposed_notes(self) -> list[str]:
        if not (count := note_store.count_proposed(self.home.db)):
            return []
        return [
            f"Proposed, and used nowhere until you accept: {counted(count, 'note')}. "
            "See 'memcal note list', then 'memcal note keep' or 'forget'."
        ]
