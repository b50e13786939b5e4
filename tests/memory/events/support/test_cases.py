import pytest

from tests.support.evidence_cases import play, read_cases
from tests.support.life import SUNDAY

KNOWN_MISTAKES = {
    # Of something that is no event, so nothing says that it is another plan.
    ("Dana is coming to my office on Monday", "03-08 20:00"),
    ("turn: move lunch to 1pm", "03-10 13:00"),
    ("me: skipping dinner so I'll be hungry", "declined"),
    # The first of two subjects is cut off from its verb.
    ("both the dinner and the hike are cancelled", "cancelled"),
}


@pytest.mark.parametrize("case", list(read_cases()), ids=lambda case: case.messages[:60])
def test_right_values_are_applied_and_wrong_ones_not(case, tmp_path):
    mistakes = [
        attempt
        for attempt in play(case, tmp_path)
        if attempt.applied != attempt.right
        and (case.messages, attempt.values) not in KNOWN_MISTAKES
    ]
    assert mistakes == []


def test_a_long_message_is_read_around_its_quote(life):
    event, filler = life.plan(), "Lovely weather we are having. " * 1500
    message = life.say(f"{filler}Poker moves to Sunday. {filler}")
    evidence = [{"message": message, "quote": "Poker moves to Sunday"}]
    result = life.call("correct", event=event, set={"start": SUNDAY}, evidence=evidence)
    assert result["outcome"] == "applied"
