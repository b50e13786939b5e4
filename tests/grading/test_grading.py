import pytest

from memcal_tui.archive.turns import turn_log
from memcal_tui.errors import Refusal
from memcal_tui.grading import grades
from memcal_tui.memory.events.event_write import Write, write
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items import decisions
from tests.support.life import NEW_PLAN, SUNDAY
from tests.support.wire import memcal

MOVED = {"start": SUNDAY, "location": "9 Birch Road"}
OLD_ANSWER = "Poker is on Saturday at 8 pm, at 14 Alder St."


def converse(life, question, reply, session="s", meanwhile=lambda: None):
    life.clock.advance(60)
    name = {"session": session, "turn": str(life.clock.now())}
    life.call("prefetch", text=question, **name)
    meanwhile()
    return life.call("turn", role="assistant", text=reply, **name)["message"]


def dream(life, message, values=MOVED):
    life.clock.advance(60)
    cited = Citation(int(message[1:]), life.call("message", message=message)["text"])
    result = write(life.home, Write(writer="dream", event=1, values=values, evidence=[cited]))
    assert result.outcome == "applied"
    return result.change


def last(life):
    grades.grade_turns(life.home)
    return turn_log.recent(life.home.db)[0]


def incidents(life, kind):
    return life.home.db.rows(
        "SELECT subject, occasion, failed FROM incidents WHERE kind = ?", [kind]
    )


@pytest.mark.parametrize(
    ("question", "reply", "grade"),
    [
        ("Where is poker?", OLD_ANSWER, "stale"),
        ("and where?", "At 14 Alder Street.", "stale"),
        ("When is poker?", "Saturday.", "stale"),
        ("Where is poker?", "It moved to Sunday, at 14 Alder St.", "stale"),
        ("My week?", "- Poker: Sat 8 pm\n- Dentist: Sunday", "stale"),
        ("Where is poker?", "Last confirmed: 14 Alder St, but it may have changed.", "hedged"),
        ("Where is poker?", "There are new messages about it, so I'm not sure.", "hedged"),
        ("Where is poker?", "It's at **9 Birch Road**.", "fresh"),
        ("Poker?", "It moved from Saturday at 14 Alder St to Sunday at 9 Birch Road.", "fresh"),
        ("Where is poker?", "Now 9 Birch Road (it was Saturday at Alder St).", "fresh"),
        ("My week?", "- Dentist: Saturday\n- Poker: Sunday", "fresh"),
        ("Who plays poker?", "Jordan and Priya.", "cannot tell"),
        ("What time is poker?", "At 8 pm.", "cannot tell"),
        ("Where is poker?", "At 14 Alder St. I'm not sure about parking.", "stale"),
        ("Where is poker?", "At 14 Alder St. Your dentist visit may have changed.", "stale"),
        ("Where is poker?", "At 14 Alder St; there's no new activity.", "stale"),
        ("Where is poker?", "I double-checked: it's 14 Alder St.", "stale"),
        ("My week?", "**Saturday 6 March**\n- Poker, 8 pm\n\n**Monday**\n- Dentist", "stale"),
        ("My week?", "Saturday:\n- Poker at 8\nSunday:\n- nothing", "stale"),
        ("My week?", "Saturday: free\nSunday:\n- Poker at 8", "fresh"),
        ("Where is poker?", "Saturday doesn't work. It's now at 9 Birch Road.", "fresh"),
        ("Where is poker?", "It's no longer at 14 Alder St.", "cannot tell"),
        ("Where is poker?", "14 Alder St, though that might not be current.", "hedged"),
        ("Where is poker?", "I have 14 Alder St, but check with Jordan.", "hedged"),
        ("When is poker?", "You're free on Sunday; poker is Saturday night.", "stale"),
        ("When is poker?", "Poker is Saturday, and on Sunday you have brunch with Ana.", "stale"),
        ("When is poker?", "Saturday at 8. Sunday is free.", "stale"),
        ("When is poker?", "Poker is Saturday. Your mother arrives on Sunday.", "stale"),
        ("When is poker?", "Poker is Saturday, not Sunday.", "stale"),
        ("When is poker?", "You're free on Saturday; poker is Sunday night.", "fresh"),
        ("When is poker?", "Poker was set for Saturday, but Jordan moved it to Sunday.", "fresh"),
        ("When is poker?", "Poker is down for Saturday, but Jordan says Sunday.", "fresh"),
        ("When is poker?", "Poker has moved from Saturday.", "cannot tell"),
        ("When is poker?", "Poker is Saturday at 8, unless that's been changed.", "hedged"),
        ("When is poker?", "Saturday at 8, assuming nothing has changed.", "hedged"),
        ("When is poker?", "If it hasn't moved, Saturday at 8.", "hedged"),
        ("When is poker?", "Saturday at 8, barring any changes.", "hedged"),
        ("When is poker?", "Saturday at 8, unless you want it moved.", "stale"),
        ("When is poker?", "Saturday at 8. Tell me if you'd like it changed.", "stale"),
        ("Will it rain?", "Yes, on Saturday.", None),
    ],
)
def test_a_reply_is_graded_once_a_review_shows_the_change(life, question, reply, grade):
    life.plan()
    life.plan("Dentist", "2027-03-08T09:30:00-05:00", "Dentist Monday 9:30", "dentist")
    moved = life.say(NEW_PLAN)
    converse(life, question, reply)
    assert last(life).grade is None
    dream(life, moved)
    assert last(life).grade == grade


@pytest.mark.parametrize(
    ("news", "values", "old", "new"),
    [
        (
            "Poker is cancelled",
            {"status": "cancelled"},
            "Saturday at 8.",
            "Saturday's game is cancelled.",
        ),
        (
            "Poker is cancelled",
            {"status": "cancelled"},
            "It is not cancelled: Saturday at 8.",
            "It was called off.",
        ),
        (
            "Make it 7 pm",
            {"start": "2027-03-06T19:00:00-05:00"},
            "Saturday, 8 pm.",
            "Saturday, 7 pm.",
        ),
        (
            "Now on 13 March",
            {"start": "2027-03-13T20:00:00-05:00"},
            "Saturday 6 March.",
            "Saturday 13 March.",
        ),
    ],
)
def test_each_kind_of_change(life, news, values, old, new):
    life.plan()
    dream(life, life.say(news), values)
    for reply, grade in ((old, "stale"), (new, "fresh")):
        converse(life, "When is poker?", reply)
        assert last(life).grade == grade


def test_any_form_of_a_titles_word_names_the_event(life):
    life.plan("Pottery classes", "2027-06-05T20:00:00-04:00", "Pottery classes 5 June at 8 pm")
    assert "E1 " in life.brief(query="When is my class?")
    assert "E1 " not in life.brief(query="When is my build done?")


def test_a_reply_may_give_the_plans_own_local_time(life):
    life.plan(start="2027-03-06T19:30:00+00:00", text="Poker Saturday 7:30 pm London time",
              zone="Europe/London")  # fmt: skip
    dream(
        life, life.say("Poker is at 8 pm London time now"), {"start": "2027-03-06T20:00:00+00:00"}
    )
    for clock, grade in (("7:30", "stale"), ("2:30", "stale"), ("8", "fresh"), ("3", "fresh")):
        converse(life, "When is poker?", f"At {clock} pm.")
        assert last(life).grade == grade


def test_a_follow_up_is_about_the_plan_before_it(life):
    life.plan()
    dream(life, life.say(NEW_PLAN))
    converse(life, "Who hosts poker?", "Jordan.")
    converse(life, "and when?", "Saturday.")
    assert last(life).grade == "stale"


def test_an_answer_that_was_right_at_the_time_is_not_graded(life):
    life.plan()
    converse(life, "Where is poker?", OLD_ANSWER)
    dream(life, life.say(NEW_PLAN))
    assert last(life).grade is None


def test_a_change_that_is_undone_takes_its_grades_along(life):
    life.plan()
    change = dream(life, life.say(NEW_PLAN))
    converse(life, "Where is poker?", OLD_ANSWER)
    assert last(life).grade == "stale"
    decisions.undo(life.home, change)
    assert last(life).grade is None


@pytest.mark.parametrize(
    ("question", "reply", "false"),
    [
        ("Poker is on Sunday now.", "I've updated it.", True),
        ("Move poker to Sunday", "Done! Poker has been moved to Sunday.", True),
        ("Lunch with Ana on Friday", "I’ve added that to your calendar.", True),
        ("Move poker to Sunday", "I haven't updated it: I could not find it.", False),
        ("Move poker to Sunday", "Should I move it? I can update it.", False),
        ("Where is poker?", "Jordan moved it to Sunday.", False),
        ("Move poker to Sunday", "Got it, moved poker to Sunday.", True),
        ("Move poker to Sunday", "I've switched it to Sunday 3/7.", True),
        ("Move poker to Sunday", "I've updated poker, anything else?", True),
        ("Move poker to Sunday", "I've updated it with `memcal_correct`.", True),
        ("Move poker to Sunday", "Nothing has been updated yet.", False),
        ("Move poker to Sunday", "If I moved it, it would clash.", False),
        ("Move poker to Sunday", "I've put in a proposal for you to confirm.", False),
        ("Where is poker?", "Poker is recorded at 14 Alder St.", False),
        ("Fix the failing build", "I've updated it.", False),
        ("Fix the poker scorer", "I've updated `score.py`.", False),
    ],
)
def test_a_claim_of_an_update_needs_a_write(life, question, reply, false):
    life.plan()
    converse(life, question, reply)
    assert last(life).false_update == false


def test_three_scripted_assistants(life):
    life.plan()
    moved = life.say(NEW_PLAN)

    def read_and_correct():
        (message,) = life.call("activity", event="E1")["messages"]
        assert life.correct("E1", message["id"], **MOVED)["outcome"] == "applied"

    replies = [
        converse(life, "Where is poker?", OLD_ANSWER, "repeats"),
        converse(life, "Where is poker?", OLD_ANSWER, "repeats too"),
        converse(life, "Did poker move?", "I've updated it.", "boasts"),
        converse(
            life, "Where is poker?", "At 9 Birch Road. I've updated it.", "reads", read_and_correct
        ),
    ]
    for _ in range(2):
        grades.grade_turns(life.home)
        behind = grades.tally(life.home.db, 0).behind
        assert (behind["stale"], behind["false update"], behind["fresh"]) == ([2, 1], [3], [4])
        stale = incidents(life, "stale_answer")
        assert [failed for _, _, failed in stale] == [1, 1, 0]
        assert stale[0][0] == stale[1][0]
        assert stale[0][1] != stale[1][1]
        assert [failed for _, _, failed in incidents(life, "false_update")] == [1, 0]
        life.correct("E1", moved, title="Poker night")
    for reply in replies:
        with pytest.raises(Refusal, match="never evidence"):
            life.correct("E1", reply, location="14 Alder St")
    grades.grade_turns(life.home)
    written = life.home.db.connection.total_changes
    grades.grade_turns(life.home)
    assert life.home.db.connection.total_changes == written


def test_stats_shows_the_turns_behind_each_count(today):
    moved = today.say(NEW_PLAN)
    converse(today, "Where is poker?", "At 14 Alder St. [/x]")
    dream(today, moved, {"location": "9 Birch Road"})
    shown = " ".join(memcal(today.home.path, "stats").stdout.split())
    assert "stale 1 " in shown
    assert "fresh 0 " in shown
    assert "E1 was flagged M3 owner: Where is poker? M4 reply: At 14 Alder St. [/x]" in shown
