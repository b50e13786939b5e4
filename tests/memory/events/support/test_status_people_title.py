import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.life import Life

PEOPLE = ["Jordan", "Sam Lee"]


def poker(life):
    return life.plan(text="Poker Saturday at 8 pm with Sam Lee, 14 Alder St", people=PEOPLE)


def outcome(life, text, values, **more):
    return life.correct(poker(life), life.say(text, **more), **values)["outcome"]


@pytest.mark.parametrize(
    "text",
    [
        "Poker is cancelled, sorry",
        "Cancelled, sorry",
        "saturday's off guys",
        "no poker this week",
        "I have to cancel, the baby is sick",
        "Baby is sick so I'm calling it off",
        "poker night is not happening",
        "The game on Saturday has been called off due to snow",
        "We regret that Saturday's session will not go ahead.",
        "Poker fällt leider aus",
        "Le poker est annulé",
        "ポーカーは中止です",
    ],
)
def test_a_cancellation_applies(life, text):
    assert outcome(life, text, {"status": "cancelled"}) == "applied"


@pytest.mark.parametrize(
    "text",
    [
        "ok",
        "Poker is NOT cancelled",
        "we're definitely not going to cancel poker",
        "don't cancel!",
        "is poker cancelled?",
        "poker's off, right?",
        "if it snows, poker is off",
        "poker is off if it snows",
        "I might have to cancel",
        "I thought it was cancelled",
        "poker is cancelled lol jk",
        "my train was cancelled, running late",
        "my train is late, they cancelled it",
        "the heating is off on Saturday",
        "Sam is off on Saturday",
        "Jordan is off to Paris",
        "friday's off",
        "my dentist appointment got cancelled",
        "the poker snacks order is cancelled",
        "last time poker was cancelled we went bowling",
        "Poker is postponed to Sunday",
        "You can cancel any time",
        "cancel every event",
        "no beer this week",
        "no worries",
        "please remove your shoes",
        "I can't make it",
        "Poker ist nicht abgesagt",
        "poker was cancelled but it's back on",
    ],
)
def test_other_words_cancel_nothing_and_the_flag_stays(life, text):
    assert outcome(life, text, {"status": "cancelled"}) == "proposed"
    event = life.event("E1")
    assert (event["status"], event["new"]) == ("confirmed", 1)


def test_the_last_cited_word_counts(life):
    event, off, on = poker(life), life.say("poker's off"), life.say("poker is back on!")
    assert "says that it is confirmed" in life.correct(event, off, on, status="cancelled")["reason"]


@pytest.mark.parametrize(
    ("text", "from_me", "expected"),
    [
        ("sorry, can't make it", True, "applied"),
        ("count me out this time", True, "applied"),
        ("I'm going to have to drop out of poker", True, "applied"),
        ("Sam can't make it", True, "proposed"),
        ("I can't make it on Friday", True, "proposed"),
        ("not going to lie, I'm excited", True, "proposed"),
        ("I'm out of milk", True, "proposed"),
        ("I'm not dropping out", True, "proposed"),
        ("sorry, can't make it", False, "proposed"),
        ("Robin told me she is not coming", False, "proposed"),
    ],
)
def test_only_the_owner_declines(life, text, from_me, expected):
    assert outcome(life, text, {"status": "declined"}, from_me=from_me) == expected


@pytest.mark.parametrize(
    ("text", "people", "expected"),
    [
        ("Kim is coming too", [*PEOPLE, "Kim"], "applied"),
        ("I'm bringing Kim and Alex", [*PEOPLE, "Kim", "Alex"], "applied"),
        ("Kim and Alex are joining us", [*PEOPLE, "Kim", "Alex"], "applied"),
        ("Sam can't make it", ["Jordan"], "applied"),
        ("I can't make it", ["Sam Lee"], "applied"),
        ("Kim is filling in for Sam", ["Jordan", "Kim"], "applied"),
        ("ok", [*PEOPLE, "Kim"], "proposed"),
        ("Kim says hi", [*PEOPLE, "Kim"], "proposed"),
        ("Kim is not coming", [*PEOPLE, "Kim"], "proposed"),
        ("don't invite Kim", [*PEOPLE, "Kim"], "proposed"),
        ("is Kim coming?", [*PEOPLE, "Kim"], "proposed"),
        ("Kim's dog is coming", [*PEOPLE, "Kim"], "proposed"),
        ("Kim is coming too", [*PEOPLE, "Kim Jones"], "proposed"),
        ("Kim is coming too", ["Kim"], "proposed"),
        ("Sam can't make it on Friday", ["Jordan"], "proposed"),
        ("I'm out for the baseball", ["Sam Lee"], "proposed"),
        ("Sam is bringing chips", ["Jordan"], "proposed"),
        ("Sam is not dropping out", ["Jordan"], "proposed"),
    ],
)
def test_people_change_only_as_said(life, text, people, expected):
    assert outcome(life, text, {"people": people}) == expected


@pytest.mark.parametrize(
    ("text", "title", "expected"),
    [
        ("let's call it Casino Night", "Casino night", "applied"),
        ("Rename poker to Board games please", "Board games", "applied"),
        ("poker is now a birthday party", "Birthday party", "applied"),
        ("I'll bring pizza", "Pizza", "proposed"),
        ("ok", "ok", "proposed"),
        ("we are not calling it Casino Night", "Casino night", "proposed"),
        ("let's call it Casino Night", "Casino night with free drinks", "proposed"),
        ("poker is now on Sunday", "Sunday", "proposed"),
    ],
)
def test_a_title_changes_only_as_said(life, text, title, expected):
    assert outcome(life, text, {"title": title}) == expected


CHATTER = st.lists(
    st.sampled_from(
        "ok lol thanks poker pizza Kim Sam Jordan Saturday tonight at 8 the my your chips beer "
        "great see bring cards late sorry traffic parking what a night , . ! ?".split()
    ).filter(lambda word: word != "bring"),
    min_size=1,
    max_size=12,
).map(" ".join)
DENIED = st.builds(
    "{} {} {}".format,
    st.sampled_from(["Poker is", "It is", "Saturday is", "We are", "I am", "Kim is", "Sam is"]),
    st.sampled_from(["not", "NOT", "definitely not", "never", "no longer", "not really"]),
    st.sampled_from(["cancelled", "cancelling", "called off", "tentative", "dropping out", "off"]),
)
VALUES = st.one_of(
    st.sampled_from(["cancelled", "declined", "tentative"]).map(lambda s: {"status": s}),
    st.sampled_from(["Pizza", "Kim", "Beer night", "Cards"]).map(lambda t: {"title": t}),
    st.sampled_from([[], ["Jordan"], ["Kim"], [*PEOPLE, "Kim"]]).map(lambda p: {"people": p}),
)


def test_no_status_title_or_people_come_from_a_message_that_does_not_say_so(home_path):
    life = Life(home_path)
    event = poker(life)

    @given(st.lists(CHATTER | DENIED, min_size=1, max_size=3), VALUES, st.booleans())
    def check(texts, values, from_me):
        cited = [life.say(text, from_me=from_me) for text in texts]
        assert life.correct(event, *cited, **values)["outcome"] == "proposed"
        assert life.event(event)["version"] == 1

    check()
    life.home.close()
