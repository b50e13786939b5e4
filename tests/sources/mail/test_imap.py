import json
from itertools import islice

import pytest

from memcal_tui.errors import SourceError
from memcal_tui.sources.mail import imap_pass, imap_watch, mailbox
from tests.support.imap import USER, mail


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(imap_pass, "BATCH_MAILS", 2)


def sorted_out(reader):
    """The subjects of a pass: those kept, and those thrown away."""
    messages = reader.collect()
    return tuple(
        sorted(message.thread_name for message in messages if message.discarded == discarded)
        for discarded in (False, True)
    )


def move_all(server, source, target):
    if not server.client.folder_exists(target):
        server.client.create_folder(target)
    server.client.select_folder(source)
    server.client.move(server.client.search(), target)


def test_new_mail_arrives_once_and_stays_unread(server, connect, put):
    reader = connect(server)
    assert reader.collect() == []
    put(server, "Poker", text="Saturday at 8.", message_id="a@x")
    put(server, "Re: Poker", text="Sunday instead?", references=["a@x"])
    first, reply = reader.collect()
    assert (first.thread, reply.thread, reply.text) == ("a@x", "a@x", "Sunday instead?")
    assert reader.collect() == []
    assert [batch.cursor for batch in reader.batches] == [None]
    assert server.flags() == [set(), set()]


def test_recent_mail_comes_oldest_first_then_history_newest_first(
    server, connect, put, small_batches
):
    for days, folder in [(300, "INBOX"), (200, "Work"), (100, "INBOX"), (2, "Work"), (9, "Work")]:
        put(server, str(days), days, folder)
    put(server, "5", 5)
    reader = connect(server)
    assert reader.topics() == ["9", "5", "2", "100", "200", "300"]
    assert [batch.progress for batch in reader.batches] == [(2, 6), (3, 6), (5, 6), (6, 6), None]


def test_mail_that_arrives_during_history_goes_ahead_of_it(server, connect, put, small_batches):
    for days in (400, 300, 200, 100):
        put(server, str(days), days)
    put(server, "1", 1, "Lists")
    reader = connect(server)
    steps = reader.steps()
    list(islice(steps, 2))
    put(server, "now", 0, "Lists")
    assert [each.thread_name for batch in steps for each in batch.messages] == ["now", "300", "400"]
    assert reader.collect() == []


def test_a_first_collection_resumes_after_any_batch(server, connect, put, small_batches):
    ages = [400, 3, 300, 8, 7, 200, 100, 6, 1, 90]
    for number, days in enumerate(ages):
        put(server, str(days), days, "Work" if number % 3 else "INBOX")
    for stop in range(1, 7):
        reader, resumed = connect(server), connect(server)
        before = [
            each.thread_name for batch in islice(reader.steps(), stop) for each in batch.messages
        ]
        reader.source.close()
        resumed.cursor = json.loads(json.dumps(reader.cursor))
        after = resumed.topics()
        resumed.source.close()
        assert set(before + after) == set(map(str, ages))
        assert all(int(days) < 30 for days in set(before) & set(after))


def test_moved_mail_is_the_same_message(server, connect, put):
    put(server, "Poker")
    reader = connect(server)
    original = reader.collect()
    server.client.create_folder("Archive")
    server.client.select_folder("INBOX")
    server.client.move(server.client.search(), "Archive")
    assert reader.collect() == original


def test_a_renumbered_folder_is_read_again(server, connect, put):
    kept = put(server, "Kept", folder="Work")
    put(server, "Dropped", folder="Work")
    reader = connect(server)
    before = {message.thread_name: message.id for message in reader.collect()}
    server.client.delete_folder("Work")
    put(server, "New under an old number", folder="Work")
    server.deliver(kept, "Work")
    after = {message.thread_name: message.id for message in reader.collect()}
    assert after.keys() == {"Kept", "New under an old number"}
    assert after["Kept"] == before["Kept"]


def test_junk_and_trash_are_marked_and_drafts_left_out(server, connect, put):
    for folder in ("INBOX", "Spam", "Trash", "Trash/Old", "Drafts", "Novel/Drafts", "Sent", "Café"):
        put(server, folder, folder=folder)
    server.deliver(mail(subject="Unsent"), flags=["\\Draft"])
    trash = ["Trash", "Trash/Old"]
    assert sorted_out(connect(server)) == (
        ["Café", "INBOX", "Novel/Drafts", "Sent"],
        ["Spam", *trash],
    )
    assert sorted_out(connect(server, folders=["inbox", "Spam"])) == (["INBOX", "Spam"], trash)
    skipping = connect(server, skip_folders=["Novel", "Sent", "Trash"])
    assert sorted_out(skipping) == (["Café", "INBOX"], ["Spam"])
    with pytest.raises(SourceError, match=r"no folder 'Wrok'.*INBOX"):
        connect(server, folders=["Wrok"]).collect()


def test_special_use_flags_tell_whatever_the_name(dovecot, connect, put):
    for folder in ("INBOX", "Outgoing", "Rubbish", "Everything"):
        put(dovecot, folder, folder=folder)
    reader = connect(dovecot)
    assert reader.source.check() == (
        f"Signed in as {USER}. Reads 2 folders: INBOX, Outgoing."
        " Looks for news of your plans in: Rubbish"
    )
    found = {m.thread_name: (m.from_me, m.discarded) for m in reader.collect()}
    assert found == {"INBOX": (False, False), "Outgoing": (True, False), "Rubbish": (False, True)}


def test_mail_thrown_away_between_passes_comes_and_comes_again_if_rescued(server, connect, put):
    reader = connect(server)
    reader.collect()
    put(server, "Cancelled")
    move_all(server, "INBOX", "Junk")
    assert sorted_out(reader) == ([], ["Cancelled"])
    assert sorted_out(reader) == ([], [])
    move_all(server, "Junk", "INBOX")
    assert sorted_out(reader) == (["Cancelled"], [])


def test_mail_flagged_for_deletion_is_marked_until_the_flag_is_lifted(dovecot, connect, put):
    put(dovecot, "Old", 400)
    put(dovecot, "Cancelled")
    dovecot.client.select_folder("INBOX")
    dovecot.client.delete_messages([1, 2])
    reader = connect(dovecot)
    assert sorted_out(reader) == ([], ["Cancelled"])
    assert sorted_out(reader) == ([], [])
    dovecot.client.remove_flags([1, 2], ["\\Deleted"])
    assert sorted_out(reader) == (["Cancelled", "Old"], [])
    assert sorted_out(reader) == ([], [])


def test_old_trash_is_not_downloaded_unless_the_folder_is_asked_for(dovecot, connect, put):
    put(dovecot, "Old", 400, "Trash")
    put(dovecot, "Recent", 3, "Trash")
    reader = connect(dovecot)
    assert reader.topics() == ["Recent"]
    put(dovecot, "Tidied away", 300, "Trash")
    assert reader.topics() == []
    asking = connect(dovecot, folders=["Trash"])
    asking.cursor = reader.cursor
    assert sorted_out(asking) == (["Old", "Recent", "Tidied away"], [])


def test_a_discarded_reply_is_offered_again_once_a_plan_is_made(dovecot, connect, put):
    put(dovecot, "Poker", 2, message_id="a@x")
    put(dovecot, "Re: Poker", folder="Trash", text="Cancelled, sorry", references=["a@x"])
    put(dovecot, "Offer", folder="Trash")
    cited = []
    reader = connect(dovecot, context={"relied_on": lambda: cited})
    cited.append(reader.collect()[0].id)
    assert [message.text for message in reader.collect()] == ["Cancelled, sorry"]
    assert reader.collect() == []


def test_a_cursor_that_knows_no_trash_goes_on(dovecot, connect, put):
    put(dovecot, "Read")
    put(dovecot, "Cancelled", folder="Trash")
    earlier, reader = connect(dovecot, skip_folders=["Trash"]), connect(dovecot)
    earlier.collect()
    reader.cursor = earlier.cursor
    for added in ("is_bin", "deleted", "replies"):
        del reader.cursor["folders"]["INBOX"][added]
    assert sorted_out(reader) == ([], ["Cancelled"])


def test_an_unsent_draft_or_damaged_mail_in_the_trash_is_no_news(dovecot, connect, put):
    put(dovecot, "Never sent", folder="Trash", sender=USER)
    dovecot.deliver(b"just some words\r\n", "Trash")
    reader = connect(dovecot)
    assert reader.collect() == []
    assert not any(batch.set_aside for batch in reader.batches)


def test_the_owners_addresses_mark_mail_as_theirs(dovecot, connect, put):
    for days, sender in [(3, USER.upper()), (2, "R <rv@work.example>"), (1, "x@example.org")]:
        put(dovecot, "Hi", days, sender=sender)
    reader = connect(dovecot, context={"me": frozenset({"rv@work.example"})})
    assert [message.from_me for message in reader.collect()] == [True, True, False]


def test_undated_mail_takes_the_servers_date_and_bad_mail_is_set_aside(dovecot, connect, put):
    put(dovecot, "Dated")
    reader = connect(dovecot)
    (dated,) = reader.collect()
    moment = reader.source.context.clock.local(dated.sent_at)
    dovecot.deliver(b"just some words\r\n", stored_at=moment)
    dovecot.deliver(b"From: a@x\r\n\r\nNo date.\r\n", stored_at=moment)
    assert [message.sent_at for message in reader.collect()] == [dated.sent_at]
    assert reader.batches[0].set_aside == [
        "INBOX, UID 2: it has no mail headers, such as From or Date"
    ]


def test_a_folder_too_large_for_one_search_is_read_whole(dovecot, connect, put, monkeypatch):
    monkeypatch.setattr(mailbox, "_SEARCH_WINDOW", 2)
    for days in (90, 80, 70, 2, 1):
        put(dovecot, str(days), days)
    assert connect(dovecot).topics() == ["2", "1", "70", "80", "90"]


def test_idle_reports_new_mail_and_only_that(server, connect, put, monkeypatch):
    monkeypatch.setattr(imap_watch, "SWEEP_SECONDS", 3600)
    put(server, "Old")
    reader = connect(server)
    reader.collect()
    assert reader.source.wait(0.05) is False
    server.client.select_folder("INBOX")
    server.client.add_flags(server.client.search(), ["\\Flagged"])
    assert reader.source.wait(0.2) is False
    for subject in ("New", "Newer"):
        put(server, subject)
        assert reader.source.wait(60) is True
        assert reader.topics() == [subject]
        assert reader.source.wait(0.05) is False


def test_filtered_mail_is_noticed_in_any_of_many_folders(dovecot, connect, put, monkeypatch):
    monkeypatch.setattr(imap_watch, "SWEEP_SECONDS", 0.01)
    for number in range(25):
        dovecot.client.create_folder(f"List {number:02}")
    reader = connect(dovecot)
    reader.collect()
    put(dovecot, "Filtered", folder="List 24")
    assert reader.source.wait(60) is True
    assert reader.topics() == ["Filtered"]
