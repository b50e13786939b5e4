import subprocess
import sys

import pytest

from memcal_tui.api.owner import owner_names, privacy
from memcal_tui.archive import phone_numbers
from memcal_tui.cli import collecting, owner_question
from memcal_tui.clock import FixedClock
from memcal_tui.errors import Refusal
from memcal_tui.sources.records import Message
from tests.archive.test_finding import add_card, found, mail
from tests.support.integrity import assert_whole


def move_to(life, zone):
    life.home.clock._fixed_zone = FixedClock("2027-01-01", zone).zone


def own_texts(life):
    return [message["text"] for message in life.call("search")["messages"] if message["from_me"]]


@pytest.mark.parametrize(
    ("zone", "card", "sender"),
    [
        ("America/Los_Angeles", "(415) 555-0134", "+1 415 555 0134"),
        ("America/Toronto", "1-416-555-0134", "+14165550134"),
        ("America/Chicago", "011 44 20 7946 0018", "+44 20 7946 0018"),
        ("Europe/London", "07700 900123", "+44 7700 900123"),
        ("Europe/London", "+44 (0)7700 900123", "07700 900123"),
        ("Europe/Berlin", "0049 151 23456789", "+49 151 23456789"),
        ("Europe/Berlin", "0151/23456789", "+49 151 23456789"),
        ("Europe/Rome", "06 1234 5678", "+39 06 1234 5678"),
        ("Europe/Copenhagen", "20 12 34 56", "+45 20123456"),
        ("Europe/Moscow", "8 (912) 345-67-89", "+7 912 345 6789"),
        ("Asia/Calcutta", "098765 43210", "+91 98765 43210"),
        ("Asia/Riyadh", "٠٥٠١٢٣٤٥٦٧", "+966 50 123 4567"),
        ("America/Sao_Paulo", "(11) 91234-5678", "+55 11 91234-5678"),
        ("America/Argentina/Buenos_Aires", "011 15-2345-6789", "+54 9 11 2345-6789"),
        ("Etc/UTC", "0033 6 12 34 56 78", "+33 6 12 34 56 78"),
    ],
)
def test_a_card_names_and_mutes_its_number_in_another_form(life, zone, card, sender):
    move_to(life, zone)
    life.say("hello", sender=sender)
    add_card(life, "Cara Diaz", card)
    assert life.call("search", query="cara")["messages"][0]["sender"] == "Cara Diaz"
    assert privacy.set_rule(life.home, card, "mute") == 1
    assert found(life) == []
    privacy.set_rule(life.home, sender, "unmute")
    assert found(life) == ["hello"]


def test_a_national_number_is_not_another_countrys(life):
    move_to(life, "Europe/Paris")
    life.say("hello", sender="+31 6 12345678")
    add_card(life, "Cara", "06 12 34 56 78")
    assert found(life, "cara") == []
    owner_names.add(life.home, ["+31 6 87654321"])
    assert found(life, "cara") == ["hello"]


def test_the_locale_gives_the_region_when_the_zone_does_not(life, monkeypatch):
    monkeypatch.setenv("LC_ALL", "en_AU.UTF-8")
    phone_numbers.add_spellings(life.home.db, ["0412345678"], [], "UTC")
    assert "+61412345678" in phone_numbers.spellings(life.home.db, ["0412345678"])


def test_neither_a_journey_nor_a_second_card_lifts_a_mute(life):
    life.say("one", sender="+1 415 555 0134")
    add_card(life, "Cara", "415 555 0134", "cara@x.org")
    privacy.set_rule(life.home, "cara@x.org", "mute")
    move_to(life, "Asia/Tokyo")
    add_card(life, "Work", "001 415 555 0134")
    life.say("two", sender="+1 415 555 0134")
    assert found(life) == []


def test_a_turn_loads_no_phone_library(life):
    owner_names.add(life.home, ["+1 415 555 0134"])
    turn = (
        "import sys; from memcal_tui.api.assistant import OPERATIONS as o;"
        "from memcal_tui.home import Home;"
        "o['prefetch'](Home(sys.argv[1]), dict(session='s', turn='1', text='ring 415 555 0134'));"
        "assert 'phonenumbers' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", turn, life.home.path], check=True)


@pytest.fixture
def collected(life):
    chats = [("Sam", "Sam")] * 3 + [("Sam", "Robin"), ("Ida", "Ida"), ("Ida", "Robin")]
    life.deliver(
        *(Message(f"c{n}", chat, who, None, f"by {who}") for n, (chat, who) in enumerate(chats)),
        mail("1", "namesake", "Robin", "other@x.org", recipients=("R <me@x.org>", "b@x.org")),
        mail("2", "to me", recipients=("me@x.org",)),
        mail("3", "sent", "R. Vale", "me@x.org"),
    )
    return life


def test_the_owners_name_and_address_are_offered_first(collected):
    assert [one.name for one in owner_names.likely(collected.home)[:2]] == ["Robin", "me@x.org"]


def test_stored_messages_become_the_owners_but_mail_only_by_address(collected):
    add_card(collected, "Robin", "other@x.org")
    assert owner_names.add(collected.home, ["robin"]) == 2
    collected.deliver(mail("4", "namesake again", "Robin", "other@x.org"))
    assert own_texts(collected) == ["by Robin"] * 2
    assert owner_names.add(collected.home, ["Me@x.org"]) == 1
    assert "Robin" not in [one.name for one in owner_names.likely(collected.home)]
    assert owner_names.remove(collected.home, ["Robin"]) == 2
    assert own_texts(collected) == ["sent"]
    with pytest.raises(Refusal, match="not one of your names"):
        owner_names.remove(collected.home, ["Sam"])
    assert_whole(collected.home)


@pytest.mark.parametrize("answer", ["1 2", "1, 2", "Robin,2"])
def test_the_command_asks_once(collected, monkeypatch, answer):
    answers = iter([answer])
    monkeypatch.setattr(owner_question, "_is_terminal", lambda: True)
    monkeypatch.setattr("builtins.input", lambda _: next(answers))
    monkeypatch.setattr(collecting, "Home", lambda: collected.home)
    collecting.ingest_now("all")
    collecting.ingest_now("all")
    assert own_texts(collected) == ["by Robin", "by Robin", "sent"]
