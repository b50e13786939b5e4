"""A later export of a chat withdraws what was deleted, and nothing else."""

import json

import pytest

from memcal_tui.api.owner.importing import import_files

WHATSAPP = "WhatsApp Chat with Poker.txt"


@pytest.fixture
def withdrawn(life, tmp_path):
    """Imports a file, and gives the text of every message withdrawn so far."""

    def after_importing(name, content):
        (tmp_path / name).write_text(content)
        import_files(life.home, [tmp_path / name])
        messages = {found["id"]: found for found in life.call("search")["messages"]}
        revisions = (found for found in messages.values() if found["revises"])
        return [messages[revision["revises"]]["text"] for revision in revisions]

    return after_importing


@pytest.mark.parametrize(
    ("stamp", "stand_in"),
    [
        ("27/02/27, 10:00 -", "This message was deleted"),
        ("[27.02.27, 10:00:05]", "\u200eDiese Nachricht wurde gelöscht."),
    ],
)
def test_whatsapp(withdrawn, stamp, stand_in):
    before = f"{stamp} Jo: hi\n{stamp} Jo: Saturday\n{stamp} Kit: ok\n"
    after = before.replace("Saturday", stand_in)
    assert withdrawn(WHATSAPP, before) == []
    for export in (after, after, before):
        assert withdrawn(WHATSAPP, export) == ["Saturday"]


@pytest.mark.parametrize(
    ("kind", "kept", "expected"),
    [
        ("private_group", [0, 1, 3, 4], ["2"]),
        ("private_group", [2, 3], []),
        ("private_group", [0, 2, 4], []),
        ("private_supergroup", [0, 1, 3, 4], []),
    ],
    ids=["deleted", "some dates", "one sender", "one topic"],
)
def test_telegram(life, withdrawn, kind, kept, expected):
    def export(numbers):
        start = life.clock.now() - 100
        messages = [
            {"id": n, "date_unixtime": start + n, "from": "AB"[n % 2], "text": str(n)}
            for n in numbers
        ]
        return json.dumps({"name": "Poker", "type": kind, "id": 1, "messages": messages})

    assert withdrawn("result.json", export(range(5))) == []
    assert withdrawn("result.json", export(kept)) == expected
