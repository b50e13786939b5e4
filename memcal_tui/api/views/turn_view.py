"""What assistants are told, and their recent turns with grades."""

from memcal_tui.archive.turns import turn_log
from memcal_tui.archive.turns.turn_log import Turn
from memcal_tui.brief.render import render
from memcal_tui.grading import grades
from memcal_tui.home import Home


def next_brief(home: Home, question: str) -> str:
    """Showing it records no turn and clears nothing."""
    return render(home, question).text


def recent_turns(home: Home, limit: int) -> list[Turn]:
    return turn_log.recent(home.db, limit)


def update_grades(home: Home) -> None:
    grades.grade_turns(home)
