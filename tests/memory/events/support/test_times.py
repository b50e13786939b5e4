import pytest

from memcal_tui.memory.items import decisions
from tests.support.life import SATURDAY, SUNDAY


def at(day, clock, month=3):
    offset = "-05:00" if (month, day) < (3, 14) else "-04:00"
    return f"2027-{month:02}-{day:02}T{clock}:00{offset}"


@pytest.mark.parametrize(
    ("texts", "right", "wrong"),
    [
        (["Change poker to 9PM"], at(6, "21:00"), at(23, "03:15", 11)),
        (["can we do Sunday?", "7 works"], at(7, "19:00"), at(6, "19:00")),
        (["do 6 instead"], at(6, "18:00"), at(6, "06:00")),
        (["half 7?"], at(6, "19:30"), at(6, "19:00")),
        (["let's start half an hour later"], at(6, "20:30"), at(6, "19:30")),
        (["moving it to the monday after"], at(8, "20:00"), at(1, "20:00")),
        (["not Sunday, Friday"], at(5, "20:00"), at(7, "20:00")),
    ],
)
def test_only_the_time_that_was_said_applies(life, texts, right, wrong):
    event, cited = life.plan(), [life.say(text) for text in texts]
    assert life.correct(event, *cited, start=wrong)["outcome"] == "proposed"
    assert life.event(event)["new"] == len(texts)
    assert life.correct(event, *cited, start=right)["outcome"] == "applied"
    assert (life.event(event)["start"], life.event(event)["new"]) == (right, 0)


def test_tomorrow_is_counted_from_the_message(life):
    event, said = life.plan(), life.say("poker tomorrow instead", at="2027-03-02T10:00")
    assert life.correct(event, said, start=at(5, "20:00"))["outcome"] == "proposed"
    assert life.correct(event, said, start=at(3, "20:00"))["outcome"] == "applied"


def test_a_shift_counts_once(life):
    event, said = life.plan(), life.say("an hour later please")
    assert life.correct(event, said, start=at(6, "21:00"))["outcome"] == "applied"
    assert life.correct(event, said, start=at(6, "22:00"))["outcome"] == "proposed"
    assert life.correct(event, said, start=at(6, "21:00"))["outcome"] == "unchanged"


def test_a_proposal_says_what_was_read_and_shows_in_the_brief(life):
    event, said = life.plan(), life.say("Sunday at 7 instead")
    assert "Sun 7 Mar, 7 pm" in life.correct(event, said, start=SUNDAY)["reason"]
    assert "Sat 6 Mar, 8 pm" in life.brief()
    assert "propos" in life.brief().lower()


def test_one_doubted_field_holds_back_no_other(life):
    event, said = life.plan(), life.say("Sunday instead, at 9 Birch Road")
    result = life.correct(event, said, start=SUNDAY, location="12 Oak Lane")
    assert (result["outcome"], result["applied"]) == ("proposed", ["start"])
    assert '"9 Birch Road"' in result["reason"]
    now = life.event(event)
    assert (now["start"], now["location"], now["new"]) == (SUNDAY, "14 Alder St", 1)
    assert (
        life.correct(event, said, start=SUNDAY, location="12 Oak Lane")["change"]
        == result["change"]
    )
    decisions.confirm(life.home, int(result["change"][1:]))
    assert (life.event(event)["location"], life.event(event)["new"]) == ("12 Oak Lane", 0)


def test_a_new_plan_is_added_without_what_cannot_be_read(life):
    said = life.say("Dinner with Kim on Sunday at 8 pm", thread="dinner")
    values = {"location": "Luigi's", "people": ["Kim", "Alex"], "end": at(7, "21:00")}
    result = life.call("add", title="Dinner", start=SUNDAY, evidence=life.quoting(said), **values)
    event = life.event(result["event"])
    assert (event["location"], event["people"], event["end"]) == (None, ["Kim"], None)
    assert result["outcome"] == "proposed"


def test_an_end_follows_its_start(life):
    event = life.plan(text="Poker Saturday 8-11 pm", end=at(6, "23:00"))
    said = life.say("Sunday instead")
    assert (
        life.correct(event, said, start=at(8, "20:00"), end=at(8, "23:00")).get("applied") is None
    )
    assert life.correct(event, said, start=SUNDAY, end=at(7, "23:00"))["outcome"] == "applied"


class TestTakingBack:
    @pytest.fixture
    def event(self, life):
        event = life.plan()
        assert (
            life.correct(event, life.say("moves to Sunday"), start=SUNDAY)["outcome"] == "applied"
        )
        life.clock.advance(600)
        return event

    @pytest.mark.parametrize(
        "text", ["scratch that, back to the original plan", "never mind, sorry", "back to Saturday"]
    )
    @pytest.mark.parametrize("first", [["M1"], []])
    def test_it_restores_the_earlier_value(self, life, event, text, first):
        assert life.correct(event, *first, life.say(text), start=SATURDAY)["outcome"] == "applied"
        assert (life.event(event)["start"], life.event(event)["new"]) == (SATURDAY, 0)
        assert life.correct(event, "M2", start=SUNDAY)["outcome"] == "superseded"

    @pytest.mark.parametrize(
        ("text", "sender"),
        [
            ("ok", "Jordan"),
            ("we are not going back to the original plan", "Jordan"),
            ("back to the original plan?", "Jordan"),
            ("scratch that, Monday", "Jordan"),
            ("back to the original venue", "Jordan"),
            ("never mind, found my keys", "Jordan"),
            ("never mind", "Sam"),
        ],
    )
    def test_other_words_restore_nothing_and_stay_flagged(self, life, event, text, sender):
        result = life.correct(event, "M1", life.say(text, sender=sender), start=SATURDAY)
        assert result["outcome"] in ("superseded", "proposed")
        assert (life.event(event)["start"], life.event(event)["new"]) == (SUNDAY, 1)


class TestOwnZone:
    @pytest.fixture(params=[{"zone": "Europe/London"}, {}])
    def event(self, life, request):
        said = life.say("Dinner in London on 10 March at 7:30 pm", thread="trip")
        start, evidence = "2027-03-10T19:30:00+00:00", life.quoting(said)
        return life.call("add", title="Dinner", start=start, evidence=evidence, **request.param)[
            "event"
        ]

    def test_it_is_shown_and_read_there(self, life, event):
        assert "7:30 pm GMT (London; 2:30 pm your time)" in life.brief()
        said = life.say("pushed our table to 8", thread="trip")
        assert life.correct(event, said, start=at(10, "20:00"))["outcome"] == "proposed"
        assert life.correct(event, said, start="2027-03-10T20:00:00Z")["outcome"] == "applied"

    def test_a_zone_that_nobody_named_cannot_make_an_hour_fit(self, life):
        event, said = life.plan(), life.say("make it 9")
        result = life.correct(event, said, start="2027-03-07T09:00:00+09:00", zone="Asia/Tokyo")
        assert (result["outcome"], life.event(event)["start"]) == ("proposed", SATURDAY)
