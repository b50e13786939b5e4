-- Events become one kind of item.
ALTER TABLE events RENAME TO items;
ALTER TABLE items ADD COLUMN kind VARCHAR DEFAULT 'event' NOT NULL;
ALTER TABLE changes RENAME COLUMN event_id TO item_id;
ALTER TABLE citations RENAME COLUMN event_id TO item_id;
ALTER TABLE claims RENAME COLUMN event_id TO item_id;
ALTER TABLE flag_counts RENAME COLUMN event_id TO item_id;
ALTER TABLE flags RENAME COLUMN event_id TO item_id;
ALTER TABLE gate_events RENAME COLUMN event_id TO item_id;
ALTER TABLE links RENAME COLUMN event_id TO item_id;
ALTER TABLE nominations RENAME COLUMN event_id TO item_id;
ALTER TABLE reviews RENAME COLUMN event_id TO item_id;
ALTER TABLE title_words RENAME COLUMN event_id TO item_id;
ALTER TABLE gate_events RENAME TO gate_items;
UPDATE effects SET table_name = 'items' WHERE table_name = 'events';
UPDATE effects SET column_name = 'item_id' WHERE column_name = 'event_id';
DROP INDEX ix_changes_event_id;
CREATE INDEX ix_changes_item_id ON changes (item_id);
DROP INDEX ix_citations_event_id;
CREATE INDEX ix_citations_item_id ON citations (item_id);
DROP INDEX ix_claims_event_id;
CREATE INDEX ix_claims_item_id ON claims (item_id);
DROP INDEX ix_events_lapses_at;
CREATE INDEX ix_items_lapses_at ON items (lapses_at);
DROP INDEX ix_events_merged_into;
CREATE INDEX ix_items_merged_into ON items (merged_into);
DROP INDEX ix_events_starts_at;
CREATE INDEX ix_items_starts_at ON items (starts_at);
DROP INDEX ix_gate_events_searched;
CREATE INDEX ix_gate_items_searched ON gate_items (searched);
DROP INDEX ix_links_event_id;
CREATE INDEX ix_links_item_id ON links (item_id);
DROP INDEX ix_nominations_event_id;
CREATE INDEX ix_nominations_item_id ON nominations (item_id);
DROP INDEX ix_title_words_event_id;
CREATE INDEX ix_title_words_item_id ON title_words (item_id);

ALTER TABLE calendar_entries ADD COLUMN doubt VARCHAR;

CREATE TABLE calendar_heads (
    uid VARCHAR NOT NULL,
    scope VARCHAR NOT NULL,
    message_id INTEGER NOT NULL,
    revision VARCHAR NOT NULL,
    evidence_at FLOAT NOT NULL,
    vouched BOOLEAN NOT NULL,
    PRIMARY KEY (uid, scope)
)
 WITHOUT ROWID;

CREATE TABLE calendar_senders (
    uid VARCHAR NOT NULL,
    address VARCHAR NOT NULL,
    message_id INTEGER NOT NULL,
    PRIMARY KEY (uid, address)
)
 WITHOUT ROWID;

CREATE TABLE purged_texts (
    message_id INTEGER NOT NULL,
    purged_at FLOAT NOT NULL,
    marks BLOB,
    certain BOOLEAN NOT NULL,
    PRIMARY KEY (message_id)
);

-- Format 1 kept no organizer. Whoever mailed an entry first is taken for it.
INSERT INTO calendar_senders (uid, address, message_id)
SELECT first.uid, m.address, m.id
FROM (SELECT uid, min(message_id) AS message_id FROM calendar_entries WHERE copied GROUP BY uid) first
CROSS JOIN messages m ON m.id = first.message_id WHERE m.kind != 'calendar';

UPDATE calendar_entries AS c SET doubt = 'foreign' WHERE copied AND EXISTS (
    SELECT 1 FROM messages m WHERE m.id = c.message_id AND m.kind != 'calendar'
    AND m.address NOT IN (SELECT address FROM calendar_senders WHERE uid = c.uid));

UPDATE calendar_entries SET doubt = 'older' WHERE rowid IN (
    SELECT row_id FROM (
        SELECT rowid AS row_id, entry ->> 'modified_at' AS stamp,
            max(entry ->> 'modified_at') OVER (PARTITION BY uid ORDER BY message_id) AS newest
        FROM calendar_entries WHERE copied AND doubt IS NULL AND NOT entry ->> 'partial')
    WHERE stamp < newest);

INSERT OR REPLACE INTO calendar_heads (uid, scope, message_id, revision, evidence_at, vouched)
SELECT c.uid, scope.key, m.id, json_array(NULL, c.entry ->> 'modified_at', NULL),
    min(m.sent_at, m.arrived_at), 1
FROM calendar_entries c CROSS JOIN messages m ON m.id = c.message_id
CROSS JOIN json_each(iif(c.entry ->> 'partial', c.entry -> '$.plan.overrides', '{"": 0}')) scope
WHERE c.copied AND c.doubt IS NULL ORDER BY m.id;

UPDATE changes SET reason = 'it may be an older copy of the entry, or not from its organizer'
WHERE state = 'open' AND writer = 'calendar' AND id IN (
    SELECT q.change_id FROM calendar_entries c CROSS JOIN citations q ON q.message_id = c.message_id
    WHERE c.doubt IS NOT NULL);

-- Format 1 kept no time of purging either. The last arrival stands in for it.
INSERT INTO purged_texts (message_id, purged_at, certain)
SELECT id, (SELECT max(arrived_at) FROM messages), 0 FROM messages WHERE hidden = 2;

ALTER TABLE changes ADD COLUMN onward BOOLEAN DEFAULT '0' NOT NULL;

CREATE TABLE dream_new_events (
    item_id INTEGER NOT NULL,
    PRIMARY KEY (item_id)
);

CREATE TABLE holes (
    id INTEGER NOT NULL,
    item_id INTEGER NOT NULL,
    cause VARCHAR NOT NULL,
    at FLOAT NOT NULL,
    active BOOLEAN DEFAULT '1' NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX holes_open ON holes (item_id) WHERE active;
CREATE INDEX holes_by_event ON holes (item_id, cause);

CREATE TABLE thread_files (
    thread_id INTEGER NOT NULL,
    written_at FLOAT,
    gone_at FLOAT,
    PRIMARY KEY (thread_id)
);

ALTER TABLE sources ADD COLUMN untraced INTEGER DEFAULT '0' NOT NULL;
ALTER TABLE sources ADD COLUMN cut_off_at FLOAT;
ALTER TABLE sources ADD COLUMN account VARCHAR;

CREATE TABLE unwatched_threads (
    thread_id INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    origin VARCHAR NOT NULL,
    unread_since FLOAT,
    PRIMARY KEY (thread_id)
);
CREATE INDEX unwatched_by_source ON unwatched_threads (source_id, unread_since);

-- Format 1 dropped the flags of lapsed events. They now stay until they are reviewed.
INSERT OR IGNORE INTO flags (message_id, item_id, thread_id, link)
SELECT m.id, e.id, m.thread_id, 'strong'
FROM links l CROSS JOIN items e ON e.id = l.item_id CROSS JOIN messages m ON m.thread_id = l.thread_id
WHERE (e.lapses_at >= m.arrived_at OR (e.lapses_at >= m.sent_at AND NOT m.history)) AND NOT m.hidden
AND (m.sent_at > l.since_time
    OR (m.id >= l.since_message AND (NOT m.history OR m.sent_at = l.since_time)))
AND NOT EXISTS (SELECT 1 FROM reviews r WHERE r.message_id = m.id AND r.active
    AND (r.item_id = e.id OR r.item_id IS NULL));
INSERT OR IGNORE INTO flags (message_id, item_id, thread_id, link)
SELECT m.id, e.id, m.thread_id, 'checked'
FROM reviews a CROSS JOIN items e ON e.id = a.item_id CROSS JOIN messages m ON m.id = a.message_id
WHERE (e.lapses_at >= m.arrived_at OR (e.lapses_at >= m.sent_at AND NOT m.history)) AND NOT m.hidden
AND a.active AND a.reviewer = 'assistant'
AND NOT EXISTS (SELECT 1 FROM reviews r WHERE r.message_id = m.id AND r.active
    AND (r.item_id = e.id OR r.item_id IS NULL) AND r.reviewer != 'assistant');
INSERT OR IGNORE INTO backlog (message_id, thread_id)
SELECT m.id, m.thread_id FROM flags f CROSS JOIN messages m ON m.id = f.message_id
WHERE f.link != 'checked' AND NOT m.history AND m.kind != 'turn';

CREATE TABLE thread_names (
    thread_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    PRIMARY KEY (thread_id, message_id)
)
 WITHOUT ROWID;
CREATE INDEX former_names ON thread_names (name COLLATE NOCASE);
CREATE INDEX threads_by_name ON threads (name COLLATE NOCASE);

CREATE TABLE redactions (
    message_id INTEGER NOT NULL,
    fingerprint INTEGER NOT NULL,
    text VARCHAR,
    subject VARCHAR,
    PRIMARY KEY (message_id)
);

CREATE TABLE purged_fingerprints (
    message_id INTEGER NOT NULL,
    text INTEGER NOT NULL,
    subject INTEGER,
    PRIMARY KEY (message_id)
);
CREATE INDEX purged_subjects ON purged_fingerprints (subject) WHERE subject IS NOT NULL;

CREATE TABLE excluded_fingerprints (
    fingerprint INTEGER NOT NULL,
    PRIMARY KEY (fingerprint)
);

CREATE TABLE unfinished_purges (
    id INTEGER NOT NULL,
    first_arrival FLOAT NOT NULL,
    rewritten BOOLEAN DEFAULT '0' NOT NULL,
    PRIMARY KEY (id)
);

CREATE INDEX hidden_by_thread ON messages (thread_id, hidden) WHERE hidden != 0;
CREATE INDEX hidden_by_time ON messages (sent_at) WHERE hidden != 0;

-- In format 1 a muted or purged mail's subject could name its thread.
CREATE TEMPORARY TABLE misnamed AS
SELECT t.id, t.name, (
    SELECT m.hidden FROM messages m WHERE m.thread_id = t.id AND m.hidden != 2
    AND (m.subject = t.name OR instr(m.text, 'Subject: ' || rtrim(t.name, '…')) = 1)
    ORDER BY m.sent_at LIMIT 1) AS author_hidden
FROM threads t WHERE t.id IN (SELECT thread_id FROM messages WHERE hidden != 0)
AND NOT coalesce(t.rule != 'unmute', t.platform_muted) AND author_hidden IS NOT 0
AND EXISTS (SELECT 1 FROM messages m WHERE m.thread_id = t.id AND instr(m.address, '@')
    AND (m.subject != '' OR m.text GLOB 'Subject: *'));

INSERT INTO thread_names SELECT id, 0, iif(author_hidden, name, '') FROM misnamed;
UPDATE threads SET name = coalesce((
    SELECT substr(m.text, 10, min(instr(m.text || char(10), char(10)) - 10, 200)) FROM messages m
    WHERE m.thread_id = threads.id AND NOT m.hidden AND m.text GLOB 'Subject: *'
    ORDER BY m.sent_at LIMIT 1), '(name withheld)') WHERE id IN (SELECT id FROM misnamed);
DROP TABLE misnamed;

-- Format 1 left no sign of a purge that was interrupted.
INSERT INTO unfinished_purges (first_arrival)
SELECT arrived_at FROM messages WHERE hidden = 2 ORDER BY arrived_at LIMIT 1;

CREATE INDEX own_messages ON messages (sender, thread_id) WHERE from_me AND kind = 'message';
