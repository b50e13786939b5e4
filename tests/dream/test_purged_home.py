"""After a busy day and a purge, the hidden word is in no file, commit or later prompt."""

from memcal_tui.api.owner import privacy
from tests.support.dreaming import git
from tests.support.integrity import assert_whole
from tests.support.life import engine_on
from tests.support.mailing import files_with, mail, poker_by_mail

SAID = "Poker may move to Sunday, the zanzibar lounge is closed on Saturday"


def test_a_purged_home_holds_the_words_nowhere(life, server, nights):
    poker_by_mail(life)
    life.deliver(
        mail(life, "Sam", "Re: Zanzibar poker", SAID, "sam", ["root"]),
        mail(life, "Sam", "Poker at Zanzibar", SAID, "own"),
        mail(life, "Kit", "Re: Poker at Zanzibar", f"Poker is off then\n\n> {SAID}", after=["own"]),
    )
    life.call("prefetch", session="s", turn="1", text="Where is poker?")
    life.call("turn", session="s", turn="1", role="assistant", text=f"Sam wrote that {SAID}.")
    found = life.call("search", query="zanzibar lounge")["messages"][-1]["id"]
    assert life.correct("E1", found, location="2 Zanzibar Way")["outcome"] == "proposed"
    server.correct("Poker may move", "E1", location="3 Zanzibar Way")
    nights.dream()
    assert "zanzibar" in server.requests[0].text

    with engine_on(life.home):
        privacy.purge(life.home, privacy.messages_of(life.home.db, "sam@example.org"))
        assert files_with("zanzibar", life.home.path) == []
    server.requests.clear()
    life.deliver(mail(life, "Ada", "Re: Poker at Zanzibar", f"Pity\n\n> {SAID}", after=["own"]))
    nights.dream()
    assert "Pity" in server.requests[0].text
    assert "zanzibar" not in "".join(sent.text for sent in server.requests).lower()
    assert "zanzibar" not in git(life.home, "log", "--all", "--patch").lower()
    assert files_with("zanzibar", life.home.path) == []
    assert_whole(life.home)


def test_an_expired_message_leaves_dreams_saved_calls_and_reaches_no_later_one(
    life, server, nights
):
    life.plan()
    life.say(SAID, expires_at=life.clock.now() + 60)
    nights.dream()
    assert "zanzibar" in server.requests[0].text
    server.requests.clear()
    life.say("Zanzibar it is", expires_at=life.clock.now() + 60)
    life.say("see you all")
    life.clock.advance(60)
    nights.dream()
    assert "see you" in server.requests[0].text
    assert "zanzibar" not in "".join(sent.text for sent in server.requests).lower()
    life.say("bye")
    assert files_with("zanzibar", life.home.path) == []
