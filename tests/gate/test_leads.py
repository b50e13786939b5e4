"""Which flagged messages are leads, and of which item."""

import pytest

from memcal_tui import gate
from memcal_tui.api.owner import privacy
from memcal_tui.api.owner.importing import import_files
from memcal_tui.api.steps import after_ingest
from memcal_tui.archive import passes
from memcal_tui.archive.ingest.save import save
from memcal_tui.flags import counts, leads
from memcal_tui.gate import named_times
from memcal_tui.gate.text_features import read
from memcal_tui.memory.items import decisions
from memcal_tui.memory.items.reviewing import review
from memcal_tui.sources.records import Batch, Message
from tests.support import weeks
from tests.support.folders import DATA
from tests.support.gate import FRIDAY, nominated, reasons, rungs, thread_of
from tests.support.gate_quality import quality
from tests.support.integrity import assert_whole
from tests.support.life import Life


def led(life):
    found = leads.open_leads(life.home.db)
    counted = counts.by_item(life.home.db, life.clock.now()).values()
    assert sum(flags.leads for flags in counted) == len(found)
    return {(f"M{lead.message_id}", f"E{lead.item_id}") for lead in found}


@pytest.fixture
def plans(life):
    """Three events that rest on one chat."""
    return [
        life.plan(title, f"2027-03-{day}T19:00:00-05:00", text, "family", people=["Jordan", "Ida"])
        for title, day, text in (
            ("Poker", "06", "Poker on Saturday at 7 pm"),
            ("Recital", "09", "Recital on March 9 at 7 pm"),
            ("Bowling", "12", "Bowling on March 12 at 7 pm"),
        )
    ]


def chat(life, *lines):
    said = []
    for sender, text in lines:
        life.clock.advance(120)
        said.append(life.say(text, "family", sender))
    return said


def test_the_lives_keep_their_quality():
    total = quality(sorted(weeks.LIVES.glob("*.json")))
    assert total["changed"] >= 200 and total["unmentioned"] >= 100
    assert total["changed_led"] >= 0.9 * total["changed"]
    assert total["unmentioned_led"] <= 0.25 * total["unmentioned"]
    assert total["leads_right"] >= 0.5 * total["leads"]
    assert total["right"] >= max(0.8 * total["about"], 0.4 * total["nominated"])
    assert total["plans_seen"] >= 0.7 * total["plans"]


def test_a_lead_is_of_one_plan_and_chatter_still_flags_them_all(life, plans):
    *_, change = chat(
        life,
        ("Ida", "i have work tomorrow sadly"),
        ("Jordan", "finally cancelled the gym"),
        ("Ida", "my standup got pushed again"),
        ("Jordan", "lol"),
        ("Ida", "the hall is shut on the 9th so we have to move it"),
    )
    assert led(life) == {(change, plans[1])}
    assert all(life.event(event)["new"] >= 5 for event in plans)
    assert "names its date" in reasons(life, change)


TALK = (
    ("Ida", "I can't do the 12th after all, could we find another day?"),
    ("Casey", "anyone seen my charger"),
    ("Jordan", "monday at 6?"),
    ("Ida", "half 7 is better"),
    ("Jordan", "ok 7:30 it is"),
)


def test_the_message_that_settles_a_talk_is_a_lead(life, plans):
    raised, aside, *_, settled = chat(life, *TALK)
    assert {(raised, plans[2]), (settled, plans[2])} <= led(life)
    assert {event for _, event in led(life)} == {plans[2]}
    assert (aside, plans[2]) not in led(life)
    assert "follows talk of it" in reasons(life, settled)


@pytest.mark.parametrize("without", ["the question", "a muted question", "a day between"])
def test_the_same_words_without_that_talk_are_no_lead(life, plans, without):
    if without == "a muted question":
        privacy.set_rule(life.home, "Ida", "mute")
    if without != "the question":
        chat(life, TALK[0])
    life.clock.advance(25 * 3600 * (without == "a day between"))
    (settled,) = chat(life, TALK[-1])
    assert settled not in dict(led(life))


def test_an_outcome_hours_after_the_trouble_is_a_lead(life, plans):
    chat(life, ("Ida", "the bowling place is closed"), *[("Casey", "haha")] * 12)
    life.clock.advance(8 * 3600)
    (outcome,) = chat(life, ("Ida", "ok sorted, the other one can't seat us before 8"))
    assert {event for message, event in led(life) if message == outcome} == {plans[2]}


def test_talk_that_names_no_plan_is_of_the_near_one(life):
    near, _ = (
        life.plan(title, f"2027-{day}T19:00:00-05:00", text, "family", people=["Jordan", "Ida"])
        for title, day, text in (
            ("Poker", "03-06", "Poker on March 6 at 7 pm"),
            ("Recital", "04-20", "Recital on April 20 at 7 pm"),
        )
    )
    (moved,) = chat(life, ("Ida", "sorry, we have to cancel"))
    assert led(life) == {(moved, near)}


ESSAY = "I really think that the second season was far better written than the first, " * 3


@pytest.mark.parametrize(
    "text",
    [
        "poker is cancelled, sorry",
        "can we move poker to next week?",
        "could we do poker an hour later?",
        "I can't make it on saturday, something came up",
        "let's push saturday to 9",
        f"Hello all. {ESSAY} Anyway, Saturday is cancelled. {ESSAY}",
    ],
)
def test_a_plain_change_is_a_lead_in_the_middle_of_long_chatter(life, plans, text):
    *_, said = chat(life, *[("Casey", ESSAY), ("Ida", ESSAY)] * 4, ("Jordan", text))
    assert led(life) == {(said, plans[0])}


def test_one_message_may_hint_at_the_plan_and_the_next_hold_the_trouble(life, plans):
    *_, said = chat(
        life, ("Ida", "about the 9th"), ("Ida", "the hall has a leak so they can only have us at 5")
    )
    assert {event for message, event in led(life) if message == said} == {plans[1]}


def test_the_old_weekday_counts_beside_a_new_date(life, plans):
    (moved,) = chat(life, ("Ida", "I'm in court on Tuesday, so Thursday 25 March instead"))
    assert led(life) == {(moved, plans[1])}
    assert "names its day" in reasons(life, moved)


def test_a_reviewed_message_is_still_context(life, plans):
    earlier = chat(life, *TALK[:-1])
    review(life.home, "owner", [int(message[1:]) for message in earlier])
    (settled,) = chat(life, TALK[-1])
    assert led(life) == {(settled, plans[2])}


@pytest.mark.parametrize("quoting", [False, True])
def test_a_reply_is_about_what_it_answers_and_not_the_latest_talk(life, plans, quoting):
    question = "could we start the recital later?"
    life.say(question, "family", "Ida", id="asked")
    chat(life, ("Ida", "bowling is cancelled, sorry"))
    life.clock.advance(60)
    if quoting:
        answer = life.say(f"> {question}\nok, 8 pm then", "family", "Jordan")
    else:
        answer = life.say("ok, 8 pm then", "family", "Jordan", replies_to="asked")
    assert [event for message, event in led(life) if message == answer] == [plans[1]]


def test_a_message_older_than_the_plan_is_no_news_of_it(life):
    life.plan(people=["Ida"])
    text = "sorry, can't do saturday"
    life.say(text, "Ida", "Ida", at="2027-02-27T12:00")
    assert led(life) == set()
    assert led(life) | {(life.say(text, "Ida", "Ida"), "E1")} == led(life)


def test_a_later_correction_ends_a_lead_but_not_its_flag(life):
    event = life.plan()
    doubt = life.say("could we do 9 pm on saturday?", "Jordan", "Jordan", at="2027-03-04T09:00")
    assert led(life) == {(doubt, event)}
    life.correct(event, life.say("Make it Monday 8 pm"), start="2027-03-08T20:00:00-05:00")
    after_ingest(life.home)
    assert (led(life), nominated(life)) == (set(), {(doubt, event)})


def test_leads_follow_reviews_undo_and_purges(life, plans):
    (change,) = chat(life, ("Casey", "bowling is cancelled"))
    reviewed = review(life.home, "assistant", [int(change[1:])], int(plans[2][1:]))
    assert led(life) == set()
    decisions.undo(life.home, reviewed)
    assert led(life) == {(change, plans[2])}
    assert_whole(life.home)
    privacy.purge(life.home, privacy.messages_of(life.home.db, "Casey"))
    gate.run(life.home)
    assert led(life) == set()
    assert_whole(life.home)


def test_an_unsubscribe_header_hides_no_real_notice(home_path):
    life = Life(home_path, "2027-01-13T09:00")
    for name in ("soccer.ics", "soccer-moved.eml", "early-dismissal.eml"):
        import_files(life.home, [DATA / "notices" / name], None)
    assert [event for _, event in led(life)] == ["E1"]
    assert rungs(life)["Early dismissal Friday"] == "notice"


@pytest.mark.parametrize(
    "text, rung",
    [
        ("Kk then 6pm at my house!", "notice"),
        ("Your card was charged $42 on Friday, March 5 at 10:15 am", "quiet"),
    ],
)
def test_a_thread_on_notice_names_its_reason(life, text, rung):
    life.say("lol", "friends")
    message = life.say(text, "friends", "Casey")
    assert rungs(life) == {"friends": rung}
    expected = int(message[1:]) if rung == "notice" else None
    assert leads.notice_reason(life.home.db, thread_of(life, message)) == expected


def test_a_new_plan_in_a_linked_thread_is_noticed_and_a_lead_is_not(life, plans):
    new, _ = chat(
        life,
        ("Casey", "want to come for brunch on March 21 at 11?"),
        ("Casey", "bowling is moved to Sunday at 8 pm"),
    )
    assert leads.open_notices(life.home.db, 5) == [int(new[1:])]


def test_a_clipped_title_names_the_plan(life):
    event = life.plan("Orthodontist", FRIDAY, "Orthodontist on Friday at 7 pm")
    assert nominated(life) | {(life.say("ortho is cancelled", "x", "Robin"), event)} == nominated(
        life
    )


def test_a_plain_day_is_read_as_the_grammar_reads_it():
    days = [weeks.read(file)["day"] for file in weeks.LIVES.glob("*.json")]
    for text in (message["text"] for day in days for message in day):
        if (times := read(text).times).names_a_day:
            assert times == named_times.times_in(text, []), text


def test_purging_a_second_postponement_leaves_a_hole(life):
    event = life.plan()
    life.say("poker is moved to March 12")
    life.clock.set("2027-03-10T12:00")
    life.say("poker is moved to April 16", sender="Casey")
    privacy.purge(life.home, privacy.messages_of(life.home.db, "Casey"))
    assert counts.by_item(life.home.db, life.clock.now())[int(event[1:])].holes == ["purged"]


def test_messages_that_share_one_source_time_cost_no_more_each(life):
    def steps(count, thread):
        sent = [
            Message(f"{thread}{n}", thread, "Ida", life.clock.now(), "not ok") for n in range(count)
        ]
        save(life.home, passes.source_id(life.home, "file", "import"), Batch(sent))
        taken = []
        life.home.db.connection.set_progress_handler(lambda: taken.append(1), 1000)
        gate.run(life.home)
        return len(taken)

    assert steps(2000, "many") < 6 * steps(500, "few")
