"""What ingest learns from the mails and chats that are already stored."""

from datetime import datetime, timedelta

import pytest
from msgspec.structs import replace

from memcal_tui.api.owner.importing import import_files
from memcal_tui.text import own_words
from tests.support.life import OLD_PLAN
from tests.support.mailing import mail

FIELDS = "From: Jordan <jordan@example.org>\nSent: 1 March 2027 09:00\nTo: Kit\nSubject: Poker\n"


def texts(life):
    return [message["text"] for message in life.call("search", limit=200)["messages"]]


@pytest.fixture(params=["together", "apart"])
def answered(life, request):
    """The stored text of a reply to Jordan's plan."""

    def deliver(subject, body, parents=("root",)):
        root = mail(life, "Jordan", "Poker Saturday", f"{OLD_PLAN}\nBring chips, please.", "root")
        reply = mail(life, "Kit", subject, body, "kit", parents)
        again = replace(reply)
        for batch in [[root, reply]] if request.param == "together" else [[root], [reply]]:
            life.deliver(*batch)
        assert life.deliver(again).known == 1
        return texts(life)[1]

    return deliver


@pytest.mark.parametrize("parents", [["root"], ["root", "lost"]])
@pytest.mark.parametrize(
    ("subject", "is_news"),
    [
        ("AW: Poker SONNTAG", True),
        ("Re: [CANCELLED] Poker Saturday", True),
        ("Re: [EXTERNAL] Re: [cards] poker  saturday", False),
        ("Re: Poker Sat", False),
    ],
)
def test_only_a_changed_subject_is_part_of_a_reply(answered, subject, is_news, parents):
    assert answered(subject, "See above", parents).startswith("Subject: ") == is_news


def test_the_parent_is_history_however_it_is_introduced(answered):
    text = answered(
        "Re: Poker Saturday", f"Thanks!\n\n{OLD_PLAN.replace(', ', chr(10))} Bring chips, please."
    )
    assert own_words(text).split() == ["Thanks!"]


def test_repeating_a_part_of_the_parent_is_the_writers_own(answered):
    assert ">" not in answered("Re: Poker Saturday", f"Back to the first plan:\n{OLD_PLAN}")


def test_answers_typed_into_unmarked_history_are_the_writers_own(answered):
    body = f"In red\n\n{FIELDS}\n{OLD_PLAN}\nNo, make it Sunday\nBring chips, please.\n\nWill do"
    lines = own_words(answered("RE: Poker Saturday", body)).split("\n")
    assert list(filter(None, lines)) == ["In red", "No, make it Sunday", "Will do"]


def test_history_of_another_mail_than_the_parent_stays_history(answered):
    text = answered("RE: Poker Saturday", f"Yes\n\n{FIELDS}\nShall we play on Friday some time?")
    assert own_words(text).split() == ["Yes"]


@pytest.mark.parametrize("mail_id", ["kit@x", ""])
def test_a_mail_that_was_stored_with_other_marks_is_known(life, mail_id):
    forward = mail(
        life, "Kit", "VS: Poker", "Se\n\nFra: Jo <jo@x.org>\nSendt: 1\nEmne: Poker\n\nSøndag"
    )
    forward.id = f"{mail_id}#{'1' * 16}"
    released = "Se\n\n> Fra: Jo <jo@x.org>\n> Sendt: 1\n> Emne: Poker\n>\n> Søndag"
    life.deliver(replace(forward, id=f"{mail_id}#{'0' * 16}", text=released, mail=None))
    assert life.deliver(replace(forward)).known == 1
    assert life.deliver(replace(forward, text="Mandag")).new == 1
    assert texts(life) == [released, "Mandag"]


def test_a_rule_on_a_lists_address_covers_its_authors(life):
    post = mail(life, "Ana", "Choir", "No rehearsal")
    post.mail = replace(post.mail, list_address="choir@x.org")
    life.deliver(replace(post, sender_rule="exclude", address="choir@x.org", id="old", mail=None))
    assert life.deliver(post).excluded == 1


@pytest.mark.parametrize("minutes", [60, -480, 330])
def test_an_export_from_another_zone_adds_only_what_is_new(life, minutes):
    said = ["Poker?", "ok", "ok", "Saturday", "ok", "Sunday instead"]

    def exported(count, shift):
        path = life.home.path / "WhatsApp Chat with Poker.txt"
        times = (
            datetime(2027, 2, 20, 23) + timedelta(minutes=15 * n + shift) for n in range(count)
        )
        lines = (
            f"{at:%d/%m/%Y, %H:%M} - Jo: {text}\n" for at, text in zip(times, said, strict=False)
        )
        path.write_text("".join(lines))
        return import_files(life.home, [path])[0].tally.new

    assert [exported(4, 0), exported(6, minutes), exported(6, minutes), exported(6, 0)] == [
        4,
        2,
        0,
        0,
    ]
    messages = life.call("search")["messages"]
    assert [m["text"] for m in sorted(messages, key=lambda m: m["sent_at"])] == said
