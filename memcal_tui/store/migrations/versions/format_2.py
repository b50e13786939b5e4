"""The second format: items of any kind, holes, ordered calendar copies and Snowball stems."""

from pathlib import Path

from alembic import op

from memcal_tui.language import facts
from memcal_tui.language.punctuation import signs_by_block
from memcal_tui.language.search_forms import index_words, stored_forms
from memcal_tui.language.words import title_terms
from memcal_tui.store.migrations.scripts import run_script

revision = "2"
down_revision = "1"


def upgrade() -> None:
    run_script(Path(__file__).with_suffix(".sql"))
    _stem_titles()
    _refile_notes()
    _index_messages()


def _index_messages() -> None:
    run = op.get_bind().exec_driver_sql
    following = """SELECT id, letters, text, subject, sender, address, recipients FROM messages
        WHERE id > ? ORDER BY id LIMIT 2000"""
    last = 0
    while rows := run(following, (last,)).all():
        last = rows[-1][0]
        changed = [(new, row[0]) for row in rows if (new := stored_forms(*row[2:])) != row[1]]
        if changed:
            run("UPDATE messages SET letters = ? WHERE id = ?", changed)
        if signs := signs_by_block((row[0], row[2], row[3]) for row in rows):
            run("INSERT OR IGNORE INTO punctuation VALUES (?, ?)", signs)
    run("INSERT INTO message_words (message_words) VALUES ('rebuild')")
    run("INSERT INTO vocabulary SELECT term FROM message_words_terms")
    cards = [
        (f" {' '.join(index_words(name))} ", address, card)
        for name, address, card in run("SELECT name, address, card FROM contacts").all()
    ]
    if cards:
        run("UPDATE contacts SET words = ? WHERE address = ? AND card = ?", cards)


def _stem_titles() -> None:
    run = op.get_bind().exec_driver_sql
    titles = run("SELECT id, lapses_at, plan ->> 'title' FROM items WHERE plan IS NOT NULL").all()
    run("DELETE FROM title_words")
    rows = [
        (term, lapses_at, item_id)
        for item_id, lapses_at, title in titles
        for term in title_terms(title)
    ]
    if rows:
        run("INSERT INTO title_words (word, lapses_at, item_id) VALUES (?, ?, ?)", rows)


def _refile_notes() -> None:
    """Format 1 made keys and terms with a stemmer of its own."""
    run = op.get_bind().exec_driver_sql
    notes = run(
        """SELECT id, kind, key, subject, attribute, value, status = 'active' AND NOT restricted
        FROM notes"""
    ).all()
    run("DELETE FROM note_words")
    for note_id, kind, key, subject, attribute, value, in_use in notes:
        terms = facts.filed_under(subject, attribute, value)
        # The key of a caution or pattern is its signature.
        new_key = facts.fact_key(subject, attribute, value) if kind == "fact" else key
        run("UPDATE notes SET key = ?, terms = ? WHERE id = ?", (new_key, terms, note_id))
        naming = facts.terms(facts.subject_key(subject))
        rows = [(word, note_id, word in naming) for word in terms.split()]
        if rows and in_use and kind == "fact":
            run("INSERT INTO note_words (word, note_id, in_subject) VALUES (?, ?, ?)", rows)
