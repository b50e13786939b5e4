"""One plain case of each fault that a long run has found."""

import io
import json
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from memcal_tui.api.owner.importing import import_files
from memcal_tui.archive.ingest import duplicates
from memcal_tui.archive.turns.injected import separated
from memcal_tui.errors import SourceError
from memcal_tui.language import stance
from memcal_tui.language.times.deadlines import About, read_deadlines
from memcal_tui.language.times.reading import Said
from memcal_tui.sources import http
from memcal_tui.sources.contacts import vcard
from memcal_tui.sources.oauth import grants
from memcal_tui.sources.oauth.oauth_client import OAuthClient
from memcal_tui.sources.telegram.telegram_export import _Utf8
from tests.support import samples
from tests.support.beeper import beeper_desktop
from tests.support.folders import DATA
from tests.support.fuzzing import two_passes
from tests.support.life import SATURDAY
from tests.support.web_servers import web  # noqa: F401


def deadlines_in(text):
    return read_deadlines([Said(text, 1.8e9)], SATURDAY, ZoneInfo("UTC"), lambda *_: About.OTHER)


@pytest.mark.parametrize(
    ("read", "opening", "run"),
    [
        (deadlines_in, "pay ", "q"),
        (separated, "Assistant:", " "),
        (stance.clauses, '"a', '"'),
        (duplicates._MAIL_ID.fullmatch, "a", "@"),
    ],
)
def test_a_long_run_of_one_character_is_read_within_the_cap(fuzzer, read, opening, run):
    fuzzer.check(read, f"{opening}{run * 300_000}x")


@pytest.mark.parametrize("time", ["sent_at", "edited_at"])
def test_one_good_time_does_not_admit_another_that_is_out_of_range(life, tmp_path, time):
    (tmp_path / "a.jsonl").write_text(json.dumps(samples.LINE | {time: "0001-01-01T00:00+14:00"}))
    (result,) = import_files(life.home, [tmp_path / "a.jsonl"])
    assert "out of range" in result.error


def test_half_a_character_in_an_id_does_not_stop_a_source(life):
    with beeper_desktop() as app:
        app.now = life.clock.now
        app.deliver("Sunday\ud83d 😀", id="a\ud800", damaged=True)
        two_passes(life, app.kind, app.settings, app.secret)
    assert [found["text"] for found in life.call("search")["messages"]] == ["Sunday 😀"]


def test_an_id_stays_one_part_of_a_path():
    assert [*map(http.segment, ["..", "../a", "a.b"])] == ["%2E%2E", "..%2Fa", "a.b"]


@pytest.mark.parametrize(
    "rest",
    ['"expires_in": "nan"', '"expires_in": "inf"', '"a": ' + "[" * 9000],
    ids=["nan", "inf", "deep"],
)
def test_tokens_that_could_not_be_kept_are_refused(web, rest):  # noqa: F811
    server = web(lambda _: (200, {}, f'{{"access_token": "a", {rest}}}'.encode()))
    grant = grants.Grant(OAuthClient(server.url, "client", "", ""), server.url)
    with pytest.raises(SourceError, match="did not answer in OAuth"):
        grants.redeemed(grant, {}, 0, 30)


TELEGRAM = (DATA / "files" / "chat-telegram-entities.json").read_text("utf-8")


@pytest.mark.parametrize(
    ("before", "member"),
    [('"messages"', "9" * 5000), ('"from"', "[" * 30_000 + "]" * 30_000)],
    ids=["a long number", "deep nesting"],
)
def test_telegram_json_that_its_parser_cannot_bear_is_refused(
    fuzzer, life, tmp_path, before, member
):
    def read(text):
        (tmp_path / "result.json").write_text(text, "utf-8")
        (result,) = import_files(life.home, [tmp_path / "result.json"])
        assert "not valid JSON" in result.error

    fuzzer.check(read, TELEGRAM.replace(before, f'"more": {member}, {before}', 1))


@pytest.mark.parametrize("size", [1, 2, 3, 1000])
def test_brackets_in_what_people_wrote_are_not_nesting(size):
    whole = json.dumps([{"text": 'é\\"[' * 200}, ["\\", "{" * 200]]).encode()
    assert b"".join(iter(partial(_Utf8(io.BytesIO(whole)).read, size), b"")) == whole


def test_spaces_after_a_soft_line_break_cut_no_name():
    cards = vcard.cards_in(samples.CARDS.replace(b"\n", b" \n"))
    assert [vcard.contact_on(card).name for card in cards] == ["Mara Quill, DDS", "Zoë Müller"]
