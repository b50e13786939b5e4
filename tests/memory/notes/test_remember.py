import pytest

from memcal_tui.api.owner import privacy
from memcal_tui.errors import Refusal
from memcal_tui.memory.evidence.citations import Citation
from memcal_tui.memory.items import decisions
from memcal_tui.memory.notes import note_actions, note_store
from memcal_tui.memory.notes.remembering import remember
from tests.support.notes import cite, fact, last_change, note, rules, tell, typed, values


def test_a_fact_is_found_with_its_evidence(life):
    fact(life, "9 Birch Road", text="I live at 9 Birch Road now")
    (found,) = life.call("notes", query="Jordan's addr")["notes"]
    assert (found["id"], found["value"], found["stated_by_owner"]) == ("N1", "9 Birch Road", False)
    assert found["evidence"] == [{"message": "M1", "quote": "I live at 9 Birch Road now"}]
    assert values(life, query="Sam") == values(life, query='%" OR *') == []


def test_repeating_a_write_changes_nothing(life):
    fact(life, "9 Birch Road")
    before = last_change(life)
    assert cite(life, "M1", "9 Birch Road", subject="jordan")["outcome"] == "unchanged"
    assert typed(life, "tea", attribute="drink") == typed(life, "tea", attribute="drink")
    assert last_change(life) == before + 1


@pytest.mark.parametrize(
    ("attribute", "value", "text", "outcome"),
    [
        ("address", "19 Birch Road", "I live at 9 Birch Road", "proposed"),
        ("address", "9 Elm Street", "ok, see you at 9", "proposed"),
        ("diet", "vegetarian", "I'm not vegetarian any more", "proposed"),
        ("diet", "not vegetarian", "I am vegetarian", "proposed"),
        ("diet", "not vegetarian", "I'm no longer vegetarian", "applied"),
        ("diet", "vegetarian", "No, I'm vegetarian", "applied"),
        ("diet", "vegetarian", "Is Jordan vegetarian?", "proposed"),
        ("diet", "vegetarian", "I'm vegetarian, is that ok?", "applied"),
        ("vegetarian", "yes", "I am vegetarian", "applied"),
        ("vegetarian", "no", "I am vegetarian", "proposed"),
        ("health", "allergic to penicillin", "I'm allergic to peanuts", "proposed"),
        ("dentist", "Dr Joan Lee", "I see Dr Jon Lee", "proposed"),
        ("address", "9 Birch Road", "we're at 9 Birch Rd", "applied"),
        ("travel", "prefers a window seat", "I always take the window seat", "applied"),
        ("allergy", "peanuts", "I have a peanut allergy", "applied"),
        ("address", "Große Straße 12", "Ich wohne in der Großen Straße 12", "applied"),
        ("住所", "渋谷区", "渋谷区に引っ越しました", "applied"),
    ],
)
def test_a_value_must_be_in_its_evidence(life, attribute, value, text, outcome):
    assert tell(life, value, attribute=attribute, text=text)["outcome"] == outcome
    assert values(life) == [value] * (outcome == "applied")
    assert (value in life.brief(query="Jordan")) == (outcome == "applied")


def test_a_proposal_waits_for_evidence_or_the_owner(life):
    first = tell(life, "19 Birch Road", text="see you")
    assert cite(life, "M1", "19 Birch Road") == first | {"change": None}
    assert not life.home.db.value("SELECT count(*) FROM snapshots")
    decisions.undo(life.home, decisions.confirm(life.home, int(first["change"][1:])))
    assert note(life, 1).status == "proposed"
    assert fact(life, "19 Birch Road") == 1
    assert values(life) == ["19 Birch Road"]


def test_false_or_ineligible_evidence_refuses_the_write(life):
    said = {"subject": "Jordan", "attribute": "address", "value": "9 Birch Road"}
    outside = life.say("hello")
    own = life.call("turn", session="s", turn=1, role="assistant", text="It is 9 Birch Road")
    for message in (outside, own["message"], "M99"):
        with pytest.raises(Refusal):
            life.call("remember", **said, evidence=[{"message": message, "quote": "9 Birch Road"}])
    with pytest.raises(Refusal, match="Give evidence"):
        life.call("remember", **said, evidence=[])
    with pytest.raises(Refusal, match="cannot be empty"):
        cite(life, outside, " \n")
    with pytest.raises(Refusal, match="over 2,000"):
        cite(life, outside, "x" * 2001)
    assert not life.home.db.value("SELECT count(*) FROM notes")


def test_older_evidence_never_replaces_newer(life):
    fact(life, "9 Birch Road")
    assert (
        tell(life, "14 Alder St", at="2027-03-01T10:00", replaces="N1")["outcome"] == "superseded"
    )
    assert values(life) == ["9 Birch Road"]
    fact(life, "3 Elm Way", replaces="N1")
    assert values(life) == ["3 Elm Way"]
    assert tell(life, "9 Birch Road", at="2027-03-02T10:00")["outcome"] == "superseded"
    assert values(life) == ["3 Elm Way"]
    assert fact(life, "9 Birch Road") == 1


def test_only_the_owners_word_replaces_the_owners(life):
    typed(life, "9 Birch Road")
    assert tell(life, "3 Elm Way", replaces="N1")["outcome"] == "superseded"
    turn = life.call("prefetch", session="s", turn=1, text="Jordan moved to 3 Elm Way.")["message"]
    assert cite(life, turn, "3 Elm Way", replaces="N1")["outcome"] == "applied"
    assert values(life) == ["3 Elm Way"]


@pytest.mark.parametrize("withdraw", [decisions.undo, decisions.reject, note_actions.forget])
def test_what_the_owner_withdrew_needs_new_evidence(life, withdraw):
    fact(life, "9 Birch Road")
    withdrawal = withdraw(life.home, 1)
    assert values(life) == []
    assert (
        life.home.db.value("SELECT state FROM snapshots WHERE change_id = ?", [withdrawal]) is None
    )
    with pytest.raises(Refusal, match="turned down"):
        cite(life, "M1", "9 birch rd")
    decisions.undo(life.home, withdrawal)
    assert values(life) == ["9 Birch Road"]
    assert "9 Birch Road" in life.brief(query="Jordan")


def test_what_is_muted_reaches_no_assistant(life):
    fact(life, "9 Birch Road", text="Secretly, 9 Birch Road", thread="private")
    fact(life, "19 Birch Road", thread="open")
    rules(life)
    privacy.set_rule(life.home, "T1", "mute")
    assert [(n["id"], n["contradicts"]) for n in life.call("notes")["notes"]] == [("N2", [])]
    assert "N1" not in life.brief(query="Jordan") and "disagree" not in life.brief(query="Jordan")
    assert tell(life, "9 Birch Road", text="a guess", thread="open")["outcome"] == "proposed"
    assert (
        note_store.search(life.home.db, "birch", statuses=["active"], for_owner=True).notes[1].id
        == 1
    )
    assert fact(life, "9 Birch Road", thread="open") == 1
    assert "Secretly" not in str(life.call("notes"))


def test_a_purge_leaves_no_quote_anywhere(life):
    fact(life, "9 Birch Road", text="Xylophones aside, it is 9 Birch Road")
    privacy.purge(life.home, [1])
    assert b"ylophones" not in life.home.database_path.read_bytes()
    assert values(life) == []


def test_pages_cover_every_note_once(life):
    for number in range(30):
        typed(life, f"{number} " + "long " * 390, subject=f"Person {number}")
    seen, cursor = [], None
    while True:
        page = life.call("notes", cursor=cursor, limit=200)
        seen += [each["id"] for each in page["notes"]]
        assert len(str(page)) < 26_000 and page["omitted"] == 30 - len(seen)
        if not (cursor := page["next"]):
            break
    assert seen == [f"N{number}" for number in range(30, 0, -1)]


def test_a_correction_supersedes_what_disagrees_with_it(life):
    def correct(value, **message):
        life.clock.advance(60)
        cited = Citation(int(life.say(f"I moved to {value}", **message)[1:]), value)
        return remember(life.home, "dream", "Jordan", "address", value, [cited], corrects=True)

    fact(life, "9 Birch Road")
    private = typed(life, "1 Hidden Lane", restricted=True)
    assert correct("14 Alder St", at="2027-03-01T10:00").outcome == "superseded"
    assert values(life) == ["9 Birch Road"]
    change = correct("3 Elm Way").change
    assert values(life) == ["3 Elm Way"] and note(life, private).status == "active"
    decisions.undo(life.home, change)
    assert values(life) == ["9 Birch Road"]
    typed(life, "5 Oak Lane")
    assert correct("7 Ash Way").outcome == "applied"
    assert values(life) == ["7 Ash Way", "5 Oak Lane"]


@pytest.mark.parametrize("query", ["class", "classes", "swimming", "swimmi", "swims"])
def test_a_note_is_found_by_any_form_or_the_start_of_a_word(life, query):
    typed(life, "swimming classes", attribute="hobby")
    assert values(life, query=query) == ["swimming classes"]


def test_a_shared_stem_merges_nothing_but_plurals(life):
    for value in ("lives in Paris", "lived in Paris"):
        typed(life, value, attribute="home")
    for value in ("evening class", "evening classes"):
        typed(life, value, attribute="hobbies")
    typed(life, "Acme", attribute="works at")
    typed(life, "Initech", attribute="worked at")
    assert rules(life) == ["merge", "contradict"]
    assert len(values(life)) == 5
