"""The old place of `language.stance`, until its last users have moved."""

from memcal_tui.language.stance import ASSERTING, Clause, asserted, clauses, has_question_mark
from memcal_tui.language.words import sentences

__all__ = ["ASSERTING", "Clause", "asserted", "clauses", "has_question_mark", "sentences"]
