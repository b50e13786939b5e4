"""Triage around leads: suggestions, folding and skipping."""

import pytest

from memcal_tui.api.owner import reminders
from memcal_tui.api.views import leads_view
from memcal_tui.memory import events
from tests.support.driving import using
from tests.support.life import NEW_PLAN, SATURDAY, SUNDAY

SMALL = (80, 24)
BRUNCH = "Brunch on March 14 at 11 am, at Juniper Cafe?"


def chatter(life, count, thread="poker group"):
    return [life.say(f"photo number {n}", thread, sender="Theo") for n in range(count)]


def unreviewed(life):
    return life.call("brief")["unreviewed"]


def talk(life, lines):
    """Says each line. Those that begin with `*` are the leads."""
    leads = []
    for line in lines:
        life.clock.advance(60)
        sender, text = line.lstrip("*").split(": ", 1)
        said = life.say(text, sender=sender, from_me=sender == "me")
        leads += [int(said[1:])] * line.startswith("*")
    return leads


@pytest.mark.parametrize(
    ("lines", "values"),
    [
        (
            [
                "*Jordan: can we do Sunday instead?",
                "Theo: I finish at 5 tomorrow",
                "Jordan: ok, 6?",
            ],
            {"start": "2027-03-07T23:00:00+00:00"},
        ),
        (["*Jordan: poker on Saturday is off, sorry"], {"status": "cancelled"}),
        (["*Jordan: who is in for poker?", "me: count me out"], {"status": "declined"}),
        (["*Theo: I can't make poker"], None),
        (
            [
                "*Theo: I have a fever. not looking great for saturday",
                "*Jordan: oh no. ok let's see how you are tomorrow",
            ],
            None,
        ),
        (
            ["*Jordan: Saturday's poker is moved upstairs, and starts at 9:00 this week."],
            {"start": "2027-03-07T02:00:00+00:00"},
        ),
        (["*Jordan: for poker use the side door, the front locks at five"], None),
        (
            ["*Jordan: poker moves to 9", "Theo: my 11 o'clock got pushed to 12"],
            {"start": "2027-03-07T02:00:00+00:00"},
        ),
        (["*Theo: could we do 9 instead?", "*Jordan: no, 8 as planned"], None),
        (["*Jordan: poker is at 9 Birch Road now"], None),
    ],
)
def test_a_lead_is_read_with_its_neighbours(life, lines, values):
    life.plan(people=["Jordan", "Theo"])
    leads = talk(life, lines)
    chosen = leads_view.change_in(life.home, events.load(life.home.db, 1), leads, ()).chosen
    assert (chosen and chosen.values) == values


@pytest.mark.parametrize(
    ("text", "title", "day", "place"),
    [
        ("still sore lol. boulder on the 9th?", "Boulder with Ines", "2027-03-09", None),
        (
            "I pay on Friday for the pottery class. March 24, 7pm",
            "Pottery class",
            "2027-03-24",
            None,
        ),
        (BRUNCH, "Brunch with Ines", "2027-03-14", "Juniper Cafe"),
        ("can you get me to the eye doctor on March 9 at 10am", "Eye doctor", "2027-03-09", None),
        (
            "kayaking next tues? 7pm at the boat shed",
            "Kayaking with Ines",
            "2027-03-09",
            "boat shed",
        ),
    ],
)
def test_a_new_plan_comes_with_title_day_and_place(life, text, title, day, place):
    message = int(life.say(text, "Ines", sender="Ines")[1:])
    values = leads_view.plan_in(life.home, [message]).chosen.values
    assert (values["title"], values.get("location")) == (title, place)
    assert life.clock.local(life.at(values["start"])).date().isoformat() == day


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("want to get brunch on March 14 at 11 am?", True),
        ("want to get brunch on March 6 at 11 am?", False),
        ("we had brunch on March 2 at 11 am", False),
        ("I can't do brunch on March 14 at 11 am", False),
    ],
)
def test_a_notice_is_listed_only_for_a_free_day_to_come(life, monkeypatch, text, listed):
    life.plan()
    message = int(life.say(text)[1:])
    monkeypatch.setattr(leads_view.leads, "open_notices", lambda db, limit: [message])
    assert leads_view.notices(life.home) == [message] * listed


def test_another_occasion_called_off_suggests_no_cancellation(life):
    life.plan("Easter brunch", "2027-03-28T11:00:00-04:00", "Easter brunch on March 28 at 11 am")
    leads = talk(life, ["*Mom: Dolores next door, her granddaughter called off the wedding"])
    assert leads_view.change_in(life.home, events.load(life.home.db, 1), leads, ()).chosen is None


def test_a_later_invitation_by_someone_else_moves_nothing(life):
    life.plan()
    leads = talk(life, ["*Jordan: I can't have everyone here on Saturday, the stove died"])
    life.clock.advance(4 * 3600)
    fry = "nobody over there can cook now: knights fish fry friday the 12th, 5:30. you guys in?"
    leads = talk(life, [f"*Theo: {fry}"]) + leads
    suggestion = leads_view.change_in(life.home, events.load(life.home.db, 1), leads, ())
    assert suggestion.chosen is None and "start" in suggestion.stepped(1, 0).chosen.values


def test_a_mails_subject_is_a_better_title_than_one_word_of_it(life):
    text = "Enjoy the show! Saturday March 20 2027 2:00 PM"
    said = life.say(text, "Your order: Bluey Live", sender="Boxoffice <t@tm.example>")
    values = leads_view.plan_in(life.home, [int(said[1:])]).chosen.values
    assert values["title"] == "Your order: Bluey Live"


def test_a_place_in_small_letters_is_offered_but_not_filled_in(life):
    life.plan()
    leads = talk(life, ["*Jordan: poker is at auntie jo's this time"])
    suggestion = leads_view.change_in(life.home, events.load(life.home.db, 1), leads, ())
    assert suggestion.chosen is None
    assert suggestion.stepped(0, 1).chosen.values == {"location": "auntie jo's"}


async def test_a_lead_in_a_busy_chat_is_settled_in_four_keys(life):
    poker = life.plan()
    chatter(life, 12)
    life.say(NEW_PLAN)
    async with using(life.home, size=SMALL) as owner:
        assert "To decide" in owner.screen and "1 lead" in owner.line("Poker")
        await owner.press("enter")
        assert "→ Sun 7 Mar, 8 pm" in owner.screen and "photo number 0" not in owner.screen
        assert "w fills in the new place" in owner.screen
        await owner.press("f", "g")
        assert "photo number 0" in owner.screen
        await owner.press("escape", "enter", "w", "y")
        event = life.event(poker)
        assert (event["start"], event["location"]) == (SUNDAY, "9 Birch Road")
        assert "moved from Sat" in owner.line("Poker  ") and event["new"] == 10
        await owner.press("S")
        assert unreviewed(life) == 0
        await owner.press("u", "u")
    assert (life.event(poker)["start"], life.event(poker)["new"]) == (SATURDAY, 13)


async def test_a_time_taken_without_its_likely_place_says_so(life):
    life.plan()
    life.say(NEW_PLAN)
    async with using(life.home, size=SMALL) as owner:
        await owner.press("enter", "y")
        assert "Its place is unchanged" in owner.screen


async def test_a_skip_serves_every_plan_and_spares_leads_and_later_arrivals(life):
    poker = life.plan()
    quiz = life.plan("Quiz", "2027-03-20T20:00:00-04:00", "Quiz on March 20 at 8 pm")
    chatter(life, 4)
    life.say(NEW_PLAN)
    async with using(life.home) as owner:
        await owner.press("enter")
        chatter(life, 1)
        await owner.press("s")
    assert (life.event(poker)["new"], life.event(quiz)["new"]) == (2, 2)


async def test_a_lead_can_be_taken_to_another_plan_and_one_undo_reverses_it(life):
    poker = life.plan()
    quiz = life.plan("Quiz", "2027-03-06T18:00:00-05:00", "Quiz on Saturday at 6 pm", "pub")
    life.say(NEW_PLAN)
    async with using(life.home) as owner:
        await owner.press("enter", "p", "enter")
        assert "Quiz" in owner.screen.splitlines()[2]
        await owner.press("o", "y")
        assert life.event(quiz)["status"] == "cancelled" and life.event(poker)["new"] == 0
        await owner.press("u")
    assert (life.event(quiz)["status"], life.event(poker)["new"]) == ("confirmed", 1)


async def test_an_arrival_does_not_change_what_the_key_would_write(life):
    poker = life.plan()
    life.say(NEW_PLAN)
    async with using(life.home) as owner:
        await owner.press("enter")
        life.say("no, poker moves to Monday 7 pm instead")
        await owner.notice()
        await owner.press("y")
        assert life.event(poker)["start"] == SUNDAY and "→ Mon 8 Mar, 7 pm" in owner.screen


async def test_one_key_accepts_a_suggested_plan_that_warns_of_its_clash(life):
    life.plan("Yoga", "2027-03-14T11:00:00-04:00", "Yoga on March 14 at 11 am", "gym")
    life.say(BRUNCH.replace("?", ", are you in?"), "Ines", sender="Ines")
    async with using(life.home, size=SMALL) as owner:
        await owner.press("slash", *"brunch", "enter", "enter")
        assert "Yoga, 11 am" in owner.line("Clashes")
        await owner.press("y", "escape")
        assert "clash" in owner.line("Yoga")
    assert life.event("E2")["location"] == "Juniper Cafe"


async def test_selected_threads_and_bulk_mail_are_skipped(life):
    for thread in "abc":
        life.say("hello", thread)
    life.say("Big savings inside", "shop", bulk=True)
    async with using(life.home) as owner:
        await owner.press("tab", "B")
        assert unreviewed(life) == 3
        await owner.press("g", "space", "space", "s")
    assert [m["thread_name"] for m in life.call("activity")["messages"]] == ["a"]


async def test_what_the_assistant_read_is_folded(life):
    poker = life.plan()
    life.call("review", messages=chatter(life, 3), event=poker)
    async with using(life.home) as owner:
        await owner.press("enter")
        assert "has read 3 messages" in owner.screen and "photo" not in owner.screen


async def test_a_message_becomes_a_to_do_which_its_thread_then_flags(life):
    life.say("Please send the signed lease by Friday", "landlord")
    async with using(life.home) as owner:
        await owner.press("tab", "enter", "t", "escape")
        life.say("got the signed lease, thanks", "landlord")
        await owner.notice()
        await owner.press("1", "shift+tab" if owner.app.page.list.id == "threads" else "g")
        assert "lease" in owner.line("▌")
        await owner.press("i", "1", "enter", "y")
    assert life.call("loose_ends")["loose_ends"] == []


async def test_past_and_routine_plans_are_found_only_by_the_filter(life):
    for day in range(10, 16):
        life.plan(f"Visit {day}", f"2027-03-{day}", f"Visit on March {day}", f"guest {day}")
    life.plan(
        "Choir",
        "2027-03-02T18:00:00-05:00",
        "Choir on Tuesdays",
        "singers",
        recurrence="FREQ=WEEKLY",
    )
    async with using(life.home) as owner:
        assert "Choir" not in owner.screen and "1 past or routine plan" in owner.screen
        await owner.press("slash", *"cho")
        assert "Choir" in owner.screen


async def test_a_plan_mistaken_for_a_lead_is_offered_once_the_lead_is_dismissed(life):
    poker = life.plan()
    life.say("Poker people: pottery class on March 24 at 7 pm, 17 Canal Row. Are you in?", "Priya")
    assert life.event(poker)["leads"] == 1
    async with using(life.home) as owner:
        await owner.press("enter", "d")
        assert life.event(poker)["possible"] == 0 and "A new plan?" in owner.screen
        await owner.press("y")
    assert life.event("E2")["start"].startswith("2027-03-24") and unreviewed(life) == 0


def test_new_plans_are_listed_soonest_first(life):
    late = life.say("want to get dinner on March 20 at 7 pm, 4 Oak Street?", "Ines")
    soon = life.say("want to get brunch on March 9 at 11 am?", "Theo")
    later = life.say("want to get lunch on March 25 at 1 pm?", "Ana")
    assert [f"M{n}" for n in leads_view.notices_by_date(life.home)] == [soon, late, later]


async def test_an_old_mail_is_listed_with_its_words_and_a_short_date(life):
    life.plan()
    life.say("Subject: Spring fair\nVolunteers wanted", "Spring fair")
    life.clock.advance(8 * 86400)
    async with using(life.home, size=SMALL) as owner:
        line = owner.line("Spring fair")
    assert "Volunteers wanted" in line and "Subject" not in line and ":" not in line


async def test_a_change_to_confirm_is_in_view_on_a_small_screen(life):
    poker = life.plan(people=["Jordan", "Theo"], recurrence="FREQ=WEEKLY", location="4 Oak Street")
    life.plan("Recital", SUNDAY, "Recital on Sunday at 8 pm", "school")
    reminders.set_reminder(life.home, 1, "1 hour before")
    said = life.say(NEW_PLAN)
    evidence = [{"message": said, "quote": NEW_PLAN}]
    life.call("correct", event=f"{poker}@2027-03-06", set={"start": SUNDAY}, evidence=evidence)
    async with using(life.home, size=SMALL) as owner:
        await owner.press("enter")
        assert "to confirm" in owner.screen and "→ Sun 7 Mar" in owner.screen


async def test_a_to_do_is_not_flagged_by_the_replies_that_were_in_view(life):
    life.say("Please send the signed lease by Friday", "landlord")
    life.say("the lease is the blue one", "landlord")
    async with using(life.home) as owner:
        await owner.press("tab", "enter", "g", "t")
    assert [end["new"] for end in life.call("loose_ends")["loose_ends"]] == [0]


async def test_publishing_is_offered_after_the_welcome_has_gone(life):
    life.plan()
    async with using(life.home, size=SMALL) as owner:
        assert "P puts your plans on your phone" in owner.screen
