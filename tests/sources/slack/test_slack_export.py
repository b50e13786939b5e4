import zipfile

from hypothesis import given
from hypothesis import strategies as st

LISTS = {
    "users.json": [
        {"id": "U1", "name": "robin", "profile": {"real_name": "Robin", "email": "r@example.org"}},
        {"id": "U2", "name": "leo", "profile": {"real_name": "Leo"}},
    ],
    "channels.json": [{"id": "C1", "name": "café"}],
    "groups.json": [{"id": "G1", "name": "secret"}],
    "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
    "mpims.json": [{"id": "G2", "name": "mpdm-robin--leo-1", "members": ["U2", "U1"]}],
}


def post(number, text="hi", **fields):
    return {
        "type": "message",
        "user": "U2",
        "ts": f"179744{number:04}.000100",
        "text": text,
    } | fields


def test_every_kind_of_conversation_zipped_or_unpacked(read, zipped, tmp_path):
    files = LISTS | {
        "café/2026-12-16.json": [post(1), post(2, user="U1", thread_ts=post(1)["ts"])],
        "secret/2026-12-17.json": [post(1)],
        "D1/2026-12-18.json": [post(1)],
        "mpdm-robin--leo-1/2026-12-19.json": [post(1)],
    }
    me = frozenset({"r@example.org"})
    messages = read("export.zip", zipped(files), me=me)
    assert [(each.thread, each.thread_name, each.from_me) for each in messages] == [
        ("slack:C1", "#café", False),
        ("slack:C1", "#café", True),
        ("slack:G1", "#secret", False),
        ("slack:D1", "Robin, Leo", False),
        ("slack:G2", "Leo, Robin", False),
    ]
    assert len({message.id for message in messages}) == 5
    with zipfile.ZipFile(tmp_path / "export.zip") as archive:
        archive.extractall(tmp_path / "unpacked")
    assert read("unpacked", me=me) == messages
    nested = {f"Acme export/{name}": content for name, content in files.items()}
    assert read("again.zip", zipped(nested), me=me) == messages


def test_markup_apps_files_and_deletions(read, zipped):
    day = [
        post(
            1,
            "<!here> <#C1|café> <@U9|gone> <https://a.example|a.example> &amp;lt; <mailto:a@b|a@b>",
        ),
        post(
            2, "", user=None, subtype="bot_message", username="Cal", attachments=[{"text": "9 am"}]
        ),
        post(3, "menu", files=[{"name": "menu.pdf"}], edited={"ts": "1797450000.000000"}),
        post(4, user="U9", user_profile={"real_name": "A Guest"}),
        post(5, "This message was deleted.", subtype="tombstone"),
    ]
    messages = read("export.zip", zipped(LISTS | {"café/2026-12-16.json": day}))
    assert [(each.sender, each.text, each.bulk, each.deleted) for each in messages] == [
        ("Leo", "@here #café @gone a.example &lt; a@b", False, False),
        ("Cal", "9 am", True, False),
        ("Leo", "menu\n[attachment: menu.pdf]", False, False),
        ("A Guest", "hi", False, False),
        ("", "", False, True),
    ]
    assert messages[2].edited_at == 1797450000


def test_a_bad_day_or_message_is_set_aside(read, zipped):
    days = {"secret/2026-12-16.json": "[{", "secret/2026-12-17.json": [post(1, ts="x"), 7, post(2)]}
    assert len(read("export.zip", zipped(LISTS | days))) == 1
    assert len(read.set_aside) == 3
    assert set(read.batches[0].unreadable) == {"slack:G1"}


@given(text=st.text("<>|@#!&;ltU1 ", max_size=20))
def test_any_markup_is_read(read, zipped, text):
    messages = read("export.zip", zipped(LISTS | {"D1/2026-12-16.json": [post(1, f"x {text}")]}))
    assert messages[0].text.startswith("x")


def test_shared_messages_and_cards_are_read_but_not_link_previews(read, zipped):
    link = {"from_url": "https://a.example", "text": "Sunday", "fallback": "kit: Sunday"}
    card = {"title": "Poker", "text": "Sunday", "fallback": "[no preview available]"}
    extras = [link, link | {"is_share": True}, card]
    day = [post(number, "see", attachments=[extra]) for number, extra in enumerate(extras)]
    messages = read("export.zip", zipped(LISTS | {"café/2026-12-16.json": day}))
    assert [each.text for each in messages] == ["see", "see\nkit: Sunday", "see\nPoker\nSunday"]
