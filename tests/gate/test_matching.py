"""Which messages are nominated, and which threads are put on notice."""

import pytest

from memcal_tui.api.owner import privacy
from memcal_tui.api.steps import after_ingest, after_write
from tests.support.gate import FRIDAY, nominated, reasons, rungs
from tests.support.gate_quality import SETS, quality


@pytest.mark.parametrize("name", SETS)
def test_each_set_of_weeks_meets_the_targets(name):
    total = quality(sorted(SETS[name].glob("*.json")))
    assert total["about"] >= 20 and total["plans"] >= 9
    assert total["right"] >= 0.85 * total["about"]
    assert total["right"] >= 0.6 * total["nominated"]
    assert total["plans_seen"] >= 0.8 * total["plans"]
    assert total["noise"] <= total["notice"] / 2


@pytest.mark.parametrize(
    "title, change, chatter",
    [
        ("Vet", "the vet has to move to Monday", "can you vet this contract"),
        ("Dinner with Sam", "Sam says dinner on Friday is off", "dinner is in the oven"),
        ("Zahnarzt", "Dein Zahnarzttermin am Freitag fällt aus", "Am Freitag kommt die Post"),
        ("Répétition", "la repetition de vendredi est annulée", "vendredi il pleut"),
        ("Dentista", "lo del dentista se aplaza al lunes", "mi primo es dentista"),
        ("Тренировка", "Тренировку в пятницу отменили", "в пятницу будет дождь"),
        ("歯医者", "金曜の歯医者は延期になりました", "金曜は雨らしい"),
        ("羽毛球", "周五的羽毛球取消了", "周五要下雨"),
        ("치과", "금요일 치과는 취소됐어요", "금요일에 비 온대"),
    ],
)
def test_a_stranger_who_names_the_plan_and_a_change_is_nominated(life, title, change, chatter):
    event = life.plan(title, FRIDAY, f"{title}: Friday 7 pm", "origin")
    message = life.say(change, "elsewhere", "Robin")
    life.say(chatter, "idle", "Robin")
    assert nominated(life) == {(message, event)}
    assert rungs(life) == {"elsewhere": "possible", "idle": "quiet"}


def test_a_generic_title_goes_to_the_senders_own_dinner(life):
    dinners = {
        name: life.plan(
            f"Dinner with {name}",
            f"2027-03-{day}T19:00:00-05:00",
            f"Dinner with {name}, March {day} at 7 pm",
            f"{name} mail",
            people=[name],
        )
        for name, day in (("Sam", 10), ("Ida", 11), ("Lou", 12))
    }
    message = life.say("can we push dinner?", "texts", "Ida Berg")
    assert nominated(life) == {(message, dinners["Ida"])}
    assert reasons(life, message) == ["from Ida Berg", "title has “dinner”", "speaks of a change"]


@pytest.mark.parametrize("events", [1, 2, 3, 12, 30])
def test_someone_in_every_event_chatting_about_something_else_nominates_none(life, events):
    for number in range(events):
        title = f"Outing{number}"
        life.plan(
            title,
            f"2027-03-{5 + number % 20:02}T19:00:00-05:00",
            f"{title} with Jordan on March {5 + number % 20} at 7 pm",
            title,
            people=["Jordan"],
        )
    chatter = [
        "lol did you see that video",
        "what's the name of your plumber?",
        "I have been reading about octopuses and honestly they are not from this planet, three hearts and blue blood and they taste with their arms",
        "nice weather today",
        "we're out of milk",
        "it is the same heron",
        "sorry, this only just arrived. it was the dark green one, I will look at the bottle",
    ]
    if events > 1:
        chatter += [
            "sorry, I'm still at work",
            "it's going to rain on Friday",
            "I cancelled my streaming subscription",
        ]
    for number, text in enumerate(chatter):
        life.say(text, f"chat {number}", "Jordan")
    assert nominated(life) == set()


def test_a_shared_person_alone_is_not_enough_at_calibrations_lowest_threshold(life):
    life.configure("[gate]\npossible = 0.3\n")
    life.plan()
    life.say("did you see that video", "Jordan", "Jordan")
    assert nominated(life) == set()


def test_the_thread_that_is_a_strong_link_is_no_possible_link(life):
    event = life.plan()
    life.say("poker is moved to Sunday", at="2027-03-01T09:00")
    life.say("poker is cancelled")
    assert nominated(life) == set()
    assert life.event(event)["new"] == 2


def test_a_change_in_one_plans_thread_does_not_flag_the_senders_other_plan(life):
    life.plan()
    hike = life.plan("Hike", "2027-03-20T09:00:00-04:00", "Hike on March 20 at 9 am", "hikers")
    life.say("sorry, have to cancel")
    assert nominated(life) == set()
    message = life.say("and the hike is cancelled too", at="2027-03-04T13:00")
    assert nominated(life) == {(message, hike)}


def test_bulk_mail_scores_low_unless_it_carries_the_reference(life):
    event = life.plan(
        "Flight to Oslo", FRIDAY, "Flight to Oslo, Friday 7 pm, booking K7Q2ZP", "booking"
    )
    life.say(
        "Book a flight to Oslo this Friday at 7 pm! Plans changed? No fee.",
        "offers",
        "Deals",
        bulk=True,
    )
    message = life.say("Booking K7Q2ZP has been rescheduled.", "notices", "Airline", bulk=True)
    assert nominated(life) == {(message, event)}
    assert rungs(life)["offers"] == "quiet"


def test_quoted_history_and_signatures_tie_nothing(life):
    signature = "\n\nJordan\nQuarry Lane Ceramics, Kiln Manager"
    life.plan("Review", FRIDAY, "Hi,\n\nReview on Friday at 7 pm." + signature, "first mail")
    life.say(
        "Hi,\n\nThe invoice is attached." + signature + "\n> Review on Friday is cancelled",
        "second mail",
    )
    assert nominated(life) == set()


def test_a_thought_spread_over_messages_counts_once(life):
    event = life.plan()
    life.say("about poker", "Casey", "Casey")
    completes = life.say("have to cancel", "Casey", "Casey")
    life.say("sorry", "Casey", "Casey", at="2027-03-04T12:30")
    assert nominated(life) == {(completes, event)}


def test_an_occurrence_of_a_series_is_known_by_its_date(life):
    event = life.plan(
        "Choir",
        "2027-01-06T19:00:00-05:00",
        "Choir every Wednesday at 7 pm from January 6",
        "singers",
        recurrence="FREQ=WEEKLY",
    )
    message = life.say("no choir on the 17th", "Casey", "Casey")
    assert nominated(life) == {(message, event)}
    assert "names its date" in reasons(life, message)


def test_a_correction_does_not_clear_what_named_the_old_day(life):
    event = life.plan()
    message = life.say("poker on Saturday?", "Casey", "Casey")
    life.correct(event, life.say("Make it Monday 8 pm"), start="2027-03-08T20:00:00-05:00")
    after_ingest(life.home)
    assert nominated(life) == {(message, event)}


@pytest.mark.parametrize(
    "role, text, expected",
    [
        ("user", "Poker is on Sunday now.", True),
        ("user", "Could you move poker to Sunday?", True),
        ("user", "Is poker still on Saturday?", False),
        ("user", "I love poker.", False),
        ("assistant", "Poker has moved to Sunday.", False),
        ("tool", "Poker has moved to Sunday.", False),
    ],
)
def test_only_the_owners_statements_and_instructions_are_nominated(life, role, text, expected):
    event = life.plan()
    message = life.call("turn", session="s", turn=1, role=role, text=text)["message"]
    after_write(life.home)
    assert nominated(life) == ({(message, event)} if expected else set())
    assert rungs(life) == {}


@pytest.mark.parametrize(
    "text, rung",
    [
        ("climbing on Tuesday at 6?", "notice"),
        ("dinner friday?", "notice"),
        ("dumplings sunday? 11 at Marigold", "notice"),
        ("Hast du Lust auf Kino am Samstag um 20 Uhr?", "notice"),
        ("土曜の19時に飲みに行きませんか", "notice"),
        ("I sat in the sun at 3", "quiet"),
        ("mon chat dort à 15h", "quiet"),
        ("Your parcel was delivered on Monday at 10:15", "quiet"),
        ("it cost $12.30", "quiet"),
    ],
)
def test_a_thread_that_may_hold_a_new_plan_is_on_notice(life, text, rung):
    life.say(text, "friends")
    assert rungs(life) == {"friends": rung}
    assert ('"friends"' in life.brief()) == (rung == "notice")


def test_reasons_are_short_inert_lines(life):
    life.plan(people=[])
    message = life.say("poker is cancelled " + "x" * 900_000, "Jordan", 'Jordan <"\x1b[31m>')
    assert reasons(life, message)
    assert all(
        len(reason) < 100 and not set(reason) & set('<>"\x1b\n')
        for reason in reasons(life, message)
    )


def test_a_related_word_picks_among_the_senders_plans(life):
    gig = life.plan("Gig", FRIDAY, "Gig on Friday at 7 pm", "music")
    life.plan("Hike", "2027-03-20T09:00:00-04:00", "Hike on March 20 at 9 am", "hikers")
    message = life.say("the singer is sick, so no tour", "Jordan", "Jordan")
    life.say("the singer is sick, so no tour", "Robin", "Robin")
    assert nominated(life) == {(message, gig)}
    assert "related word “singer”, “tour”" in reasons(life, message)


def test_a_host_who_speaks_of_where_it_is_held_is_nominated(life):
    event = life.plan()
    text = "the painters have taken over every room for a month so we'll do it at my sister's"
    message = life.say(text, "Jordan", "Jordan")
    assert nominated(life) == {(message, event)}


def test_a_form_of_address_is_not_a_first_name(life):
    event = life.plan("Recital", FRIDAY, "Recital on Friday at 7 pm", people=["Miss Corinne"])
    message = life.say("corinne says friday is off", "Robin", "Robin")
    life.say("I will miss friday, sorry", "Casey", "Casey")
    assert nominated(life) == {(message, event)}


def test_a_stranger_who_says_that_its_date_is_off_is_nominated(life):
    event = life.plan("Eyes", FRIDAY, "Eyes on Friday at 7 pm")
    message = life.say("Your appointment of March 5 has been deferred.", "letter", "Health Board")
    life.say("Your appointment of March 9 has been deferred.", "other", "Health Board")
    life.say("Your statement of March 5 is ready.", "bank", "Bank")
    assert nominated(life) == {(message, event)}


def test_a_guest_is_known_by_their_surname(life):
    event = life.plan("Visit", FRIDAY, "Visit on Friday at 7 pm", people=["Niamh Gallagher"])
    message = life.say("Ms Gallagher is sorry, she cannot come on Friday", "office", "Office")
    life.say("Ms Gallagher liked the jam", "Robin", "Robin")
    assert nominated(life) == {(message, event)}


def test_someone_who_writes_for_the_firm_counts_as_it(life):
    booking = life.say("Boiler service booked for Friday at 7 pm", "booking", "Midland Heating")
    evidence = [{"message": booking, "quote": "Friday at 7 pm"}]
    event = life.call("add", title="Boiler", start=FRIDAY, evidence=evidence)["event"]
    message = life.say("sorry, can't come until Monday", "van", "Steve at Midland Heating")
    life.say("sorry, can't come until Monday", "other", "Steve at Northern Heating")
    assert nominated(life) == {(message, event)}


def test_a_muted_sender_in_the_same_thread_shapes_no_reason(life):
    life.plan()
    privacy.set_rule(life.home, "Casey", "mute")
    life.say("about poker", "friends", "Casey")
    life.say("have to cancel", "friends", "Robin")
    assert life.home.db.rows("SELECT * FROM nominations") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Your appointment on 5 March at 7 pm has been rebooked for 12 March at 08:50.", True),
        ("The performance at the Rialto on 5 March will now begin at 9 pm.", True),
        ("Our sale has been moved to 5 March.", False),
        ("The bins have been moved to the left of the door.", False),
    ],
)
def test_bulk_mail_needs_the_plans_date_and_more_of_it(life, text, expected):
    event = life.plan("Move", FRIDAY, "Move on Friday at 7 pm, Rialto", location="Rialto")
    message = life.say(text, "notices", "Notices", bulk=True)
    assert nominated(life) == ({(message, event)} if expected else set())
