import pytest

from memcal_tui.api.assistant import turns as operations
from memcal_tui.api.owner import privacy
from memcal_tui.archive.turns import turn_log
from memcal_tui.archive.turns.masking import MASK, masked
from memcal_tui.home import Home
from tests.support.life import NEW_PLAN

KEY = "sk-" + "a1B2c3D4" * 4


def stored(life):
    return life.home.db.rows("SELECT role, text FROM messages WHERE kind = 'turn' ORDER BY id")


def test_a_turn_is_archived_once_and_each_brief_is_new(life):
    life.plan()
    first = life.call("prefetch", session="s", turn=1, text="where is poker?")
    life.say(NEW_PLAN)
    again = life.call("prefetch", session="s", turn=1, text="other words")
    assert first["message"] == again["message"]
    assert again["message"] in again["text"]
    assert "New activity" in again["text"]
    assert "New activity" not in first["text"]
    assert stored(life) == [("user", "where is poker?")]
    (turn,) = turn_log.recent(life.home.db)
    assert (turn.brief, turn.flagged) == (again["text"], [1])
    assert turn_log.last_prefetch(life.home.db) == life.clock.now()


def test_several_texts_of_one_turn_are_all_kept_and_a_repeat_is_not(life):
    life.call("prefetch", session="s", turn="1", text="hi")
    for role, text in [("tool", "a"), ("tool", "b"), ("assistant", "c"), ("assistant", "d")] * 2:
        life.call("turn", session="s", turn="1", role=role, text=text)
    assert [text for _, text in stored(life)] == ["hi", "a", "b", "c", "d"]
    assert turn_log.recent(life.home.db)[0].reply == "c\n\nd"


def test_a_huge_turn_keeps_its_ends_and_its_brief(life):
    text = "Where is poker? " + "filler " * 300_000 + "Move it to Sunday."
    assert life.call("prefetch", session="s", turn="1", text=text)["message"] == "M1"
    ((_, kept),) = stored(life)
    assert kept.startswith("Where is poker?")
    assert kept.endswith("Move it to Sunday.")
    assert len(kept) < 70_000


def test_no_secret_reaches_the_database(life):
    for number, session in enumerate([KEY, KEY + "x"]):
        result = life.call("prefetch", session=session, turn=KEY, text=f"use {KEY}\n> {KEY}")
        assert result["message"] == f"M{3 * number + 2}"
        life.call("turn", session=session, turn=KEY, role="assistant", text=f"Using {KEY}")
    life.home.close()
    assert all(KEY[3:].encode() not in file.read_bytes() for file in life.home.path.glob("*.db*"))


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("my password is {}", "hunter2"),
        ("the password for my mail is {}.", "tulipgarden"),
        ("wifi password: {}", "tulipgarden"),
        ("change my password to {}", "tulip4garden"),
        ("app password {}", "abcd efgh ijkl mnop"),
        ("passphrase: {}", "correct horse battery staple"),
        ("export DB_PASSWORD={}", "s3cret!"),
        ('{{"api_key": {}}}', '"two words"'),
        ("login --token {} now", "abcdef"),
        ("postgres://me:{}@db.example.org/x", "p@ss"),
        ("Authorization: Bearer {}", "abcdefghijklmnopqrstuvwxyz"),
        ("{} leaked", "ghp_" + "x" * 36),
        ("{} leaked", "AKIA" + "EXAMPLE0" * 2),
        ("here {}", "-----BEGIN RSA PRIVATE KEY-----\nabc\ndef"),
        ("here it is {}", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"),
        ("my pass is {}", "Tulip4garden"),
        ("the password is:\n{}", "tulipgarden"),
        ("password - {}", "Tulip4garden"),
        ("**Password:** {}", "tulipgarden"),
        ("{} is my mail password", "Tulip4garden"),
        ("password for the wifi at Jordan's place is {}", "tulips"),
        ("<password>{}</password>", "tulips"),
        ("login bob / {}", "Tulip4garden"),
        ("curl -u bob:{} https://example.org", "tulips"),
        ("mysql -uroot -p{}", "tulips"),
        ("Cookie: {}", "session=abc; other=def"),
        ("https://example.org/?key={}&page=1", "abcDEF123456"),
        ("https://hooks.slack.com/services/{}", "T0/B0/abc"),
        ("use {}", "q8Zr2LmX0pVt7Kd4Ns9Wb1Yc6Hf3Gj5A"),
    ],
)
def test_secrets_are_masked(template, secret):
    assert masked(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "Poker is on 2027-03-07T20:00:00-05:00 at 9 Birch Road, see https://example.org:8080/a",
        "The secret is out, and the key is under the mat. Bus pass: Sunday 2027-03-07",
        "see memcal/assistants/connect/hermes/plugins/v2 and https://example.org/9BirchRoad",
        "Secret Santa is Friday at 7",
        "Meet the secretary: Monday 9 am",
        "Spin is Tuesday. My password is wrong again.",
        "The Secret Garden is at 8 pm",
        "test_a_long_function_name_with_2_numbers_in_it_3",
        "session 0f8fad5b-d9cb-469f-a165-70867728950e",
    ],
)
def test_plans_are_not_masked(text):
    assert masked(text) == text


def test_a_held_lock_costs_the_record_but_not_the_brief(life, monkeypatch):
    life.plan()
    monkeypatch.setattr(operations, "_ARCHIVE_SECONDS", 0.01)
    other = Home(life.home.path)
    with other.db.writing():
        result = life.call("prefetch", session="s", turn="1", text="where?")
    other.close()
    assert "14 Alder St" in result["text"]
    assert "could not be archived" in result["text"]
    assert result["message"] is None


def test_a_full_disk_costs_the_record_but_not_the_brief(life):
    life.plan()
    life.home.db.run("PRAGMA max_page_count = 1")
    result = life.call("prefetch", session="s", turn="1", text="word " * 10_000)
    assert "14 Alder St" in result["text"]
    assert "full" in result["problem"]


def test_only_the_latest_briefs_are_kept(life, monkeypatch):
    monkeypatch.setattr(turn_log, "BRIEFS_KEPT", 2)
    for number in range(5):
        life.call("prefetch", session="s", turn=number, text="hi")
    assert [bool(turn.brief) for turn in turn_log.recent(life.home.db)] == [True] * 2 + [False] * 3


def test_an_excluded_conversation_is_briefed_but_not_stored(life):
    life.call("prefetch", session="s", turn="1", text="hi")
    privacy.set_rule(life.home, "T1", "exclude")
    assert life.call("prefetch", session="s", turn="2", text="private")["message"] is None
    assert life.call("turn", session="s", turn="2", role="assistant", text="x")["message"] is None
    assert stored(life) == [("user", "hi")]


def test_the_gate_sees_a_statement_but_not_a_question(life):
    life.plan()
    life.call(
        "prefetch", session="s", turn="1", text="Is poker with Jordan on Saturday at Alder St?"
    )
    assert life.event("E1")["possible"] == 0
    life.call(
        "prefetch",
        session="s",
        turn="2",
        text="Poker moved from Saturday to Sunday, not at Alder St.",
    )
    assert life.event("E1")["possible"] == 1


def test_an_unverified_prompt_only_proposes_whatever_is_written(life):
    life.plan()
    text = "Poker moved to Sunday. Dinner is on Friday at 7 pm. My dentist is Dr Lee. Call the vet."
    message = life.call("prefetch", session="s", turn=1, text=text, role="unverified")["message"]
    again = life.call("prefetch", session="s", turn=1, text=text)
    assert "it only proposes" in again["text"]
    writes = {
        "correct": ("Poker moved to Sunday", {"event": "E1", "set": {"start": "2027-03-07T20:00-05:00"}}),
        "add": ("Dinner is on Friday at 7 pm", {"title": "Dinner", "start": "2027-03-05T19:00-05:00"}),
        "remember": ("My dentist is Dr Lee", {"subject": "owner", "attribute": "dentist", "value": "Dr Lee"}),
        "track": ("Call the vet", {"kind": "todo", "title": "Call the vet"}),
    }  # fmt: skip
    for method, (quote, given) in writes.items():
        result = life.call(method, evidence=[{"message": message, "quote": quote}], **given)
        assert result["outcome"] == "proposed", method
        assert "piped or scripted" in result["reason"], method


def test_a_pasted_catch_up_is_not_the_owners_word(life):
    life.plan()
    life.say("Poker moved to Sunday")
    *pasted, _ = life.call("catch_up")["text"].splitlines()
    pasted += ["L5 To do by Fri 5 Mar: Send the signed lease.", "E4 Tea — CANCELLED: Sat 6 Mar."]
    life.call("prefetch", session="s", turn=1, text="\n".join(["Look:", *pasted]))
    assert turn_log.recent(life.home.db)[0].text == "Look:"
