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

CREATE TABLE maildirs (
    source_id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    written_at FLOAT,
    gone_at FLOAT,
    PRIMARY KEY (source_id, name)
)
 WITHOUT ROWID;

CREATE TABLE maildir_threads (
    thread_id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    PRIMARY KEY (thread_id, name)
)
 WITHOUT ROWID;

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
    not_before FLOAT,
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

-- Stored plans are compared as text, so each gains the new field.
UPDATE items SET plan = json_set(plan, '$.free', json('false')) WHERE plan IS NOT NULL;

-- Leads. The gate now scores linked threads too, so it reads the backlog again.
ALTER TABLE nominations ADD COLUMN is_lead BOOLEAN DEFAULT '1' NOT NULL;
CREATE INDEX leads_by_score ON nominations (item_id, score, message_id) WHERE is_lead;
ALTER TABLE flag_counts ADD COLUMN leads INTEGER DEFAULT '0' NOT NULL;
INSERT OR IGNORE INTO unscored (message_id) SELECT message_id FROM backlog;

UPDATE flag_counts AS c SET leads = (SELECT count(*) FROM nominations n
    CROSS JOIN flags f ON f.message_id = n.message_id AND f.item_id = n.item_id
    WHERE n.item_id = c.item_id AND f.thread_id = c.thread_id AND f.link = c.link);

DROP TRIGGER flag_added;
CREATE TRIGGER flag_added AFTER INSERT ON flags BEGIN
    INSERT INTO flag_counts (item_id, thread_id, link, messages, leads)
    VALUES (new.item_id, new.thread_id, new.link, 1, EXISTS (SELECT 1 FROM nominations
        WHERE message_id = new.message_id AND item_id = new.item_id AND is_lead))
    ON CONFLICT DO UPDATE SET messages = messages + 1, leads = leads + excluded.leads;
END;

DROP TRIGGER flag_removed;
CREATE TRIGGER flag_removed AFTER DELETE ON flags BEGIN
    UPDATE flag_counts SET messages = messages - 1, leads = leads - EXISTS (SELECT 1 FROM nominations
        WHERE message_id = old.message_id AND item_id = old.item_id AND is_lead)
    WHERE item_id = old.item_id AND thread_id = old.thread_id AND link = old.link;
    DELETE FROM flag_counts WHERE messages = 0
    AND item_id = old.item_id AND thread_id = old.thread_id AND link = old.link;
END;

CREATE TRIGGER lead_added AFTER INSERT ON nominations WHEN new.is_lead BEGIN
    UPDATE flag_counts SET leads = leads + 1 WHERE item_id = new.item_id AND (thread_id, link) = (
        SELECT thread_id, link FROM flags WHERE message_id = new.message_id AND item_id = new.item_id);
END;

CREATE TRIGGER lead_removed AFTER DELETE ON nominations WHEN old.is_lead BEGIN
    UPDATE flag_counts SET leads = leads - 1 WHERE item_id = old.item_id AND (thread_id, link) = (
        SELECT thread_id, link FROM flags WHERE message_id = old.message_id AND item_id = old.item_id);
END;

-- Publishing, reminders on events, and alerts. None of these tables holds anyone's words.
CREATE TABLE publisher (
    id INTEGER NOT NULL,
    token VARCHAR NOT NULL,
    calendar VARCHAR,
    PRIMARY KEY (id)
);
INSERT INTO publisher (id, token) VALUES (1, lower(hex(randomblob(4))));

CREATE TABLE published_entries (
    name VARCHAR NOT NULL,
    digest VARCHAR NOT NULL,
    marks VARCHAR NOT NULL,
    etag VARCHAR,
    removed BOOLEAN NOT NULL,
    PRIMARY KEY (name)
) WITHOUT ROWID;

CREATE TABLE outlet_problems (
    outlet VARCHAR NOT NULL,
    problem VARCHAR NOT NULL,
    since FLOAT NOT NULL,
    PRIMARY KEY (outlet)
) WITHOUT ROWID;

CREATE TABLE event_reminders (
    event_id INTEGER NOT NULL,
    at FLOAT NOT NULL,
    seconds_before INTEGER,
    PRIMARY KEY (event_id)
);

CREATE TABLE alerts (
    id INTEGER NOT NULL,
    kind VARCHAR NOT NULL,
    item_id INTEGER NOT NULL,
    cause VARCHAR NOT NULL,
    occurrence VARCHAR NOT NULL,
    other_id INTEGER,
    raised_at FLOAT NOT NULL,
    PRIMARY KEY (id)
);
CREATE UNIQUE INDEX alerts_once ON alerts (item_id, kind, cause);

CREATE TABLE alert_deliveries (
    outlet VARCHAR NOT NULL,
    alert_id INTEGER NOT NULL,
    attempt VARCHAR,
    PRIMARY KEY (outlet, alert_id)
) WITHOUT ROWID;

ALTER TABLE messages ADD COLUMN replies_to INTEGER;
ALTER TABLE messages ADD COLUMN recipients VARCHAR DEFAULT '' NOT NULL;
ALTER TABLE contacts ADD COLUMN words VARCHAR DEFAULT '' NOT NULL;

-- What is indexed of each message. The tags let the index apply the filters of a search: thread,
-- source, and the day of sending with its tens and hundreds.
CREATE VIEW indexed_messages AS SELECT id,
    coalesce(nullif(letters, '') ->> 0, text) AS text,
    coalesce(nullif(letters, '') ->> 1, subject) AS subject,
    coalesce(nullif(letters, '') ->> 2, sender) AS sender,
    coalesce(nullif(letters, '') ->> 3, address) AS address,
    coalesce(nullif(letters, '') ->> 4, recipients) AS recipients,
    printf('§t%d §s%d §d%d §d%d §d%d %s', thread_id, source_id, sent_at / 86400 + 2000000,
        sent_at / 864000 + 200000, sent_at / 8640000 + 20000, nullif(letters, '') ->> 5) AS tags
FROM messages;

DROP TABLE message_words;
CREATE VIRTUAL TABLE message_words USING fts5(
    text, subject, sender, address, recipients, tags,
    content=indexed_messages, content_rowid=id, columnsize=0,
    tokenize="unicode61 remove_diacritics 2 categories 'L* N* M*' tokenchars '§'");
-- Room for an import's whole batch, which then makes one segment.
INSERT INTO message_words (message_words, rank) VALUES ('hashsize', 8000000);
CREATE VIRTUAL TABLE message_words_terms USING fts5vocab(message_words, row);

CREATE TABLE punctuation (
    signs VARCHAR NOT NULL,
    block INTEGER NOT NULL,
    PRIMARY KEY (signs, block)
)
 WITHOUT ROWID;

CREATE TABLE vocabulary (
    word VARCHAR NOT NULL,
    PRIMARY KEY (word)
)
 WITHOUT ROWID;

CREATE TABLE source_sizes (
    source_id INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    PRIMARY KEY (source_id)
);
INSERT INTO source_sizes SELECT source_id, count(*) FROM messages GROUP BY source_id;
CREATE INDEX unlisted_by_id ON messages (id, hidden) WHERE hidden != 0 OR role != 'user';

CREATE TABLE number_spellings (
    number VARCHAR NOT NULL,
    region VARCHAR NOT NULL,
    spelling VARCHAR NOT NULL,
    PRIMARY KEY (number, region, spelling)
)
 WITHOUT ROWID;
CREATE INDEX ix_number_spellings_spelling ON number_spellings (spelling);

-- Until the gate has read it, a flag counts as a lead: the brief must not say that none was found.
INSERT OR IGNORE INTO nominations (message_id, item_id, score, reasons)
SELECT f.message_id, f.item_id, 0, '[]' FROM flags f JOIN backlog b ON b.message_id = f.message_id
WHERE f.link = 'strong';

CREATE TABLE expiries (
    message_id INTEGER NOT NULL,
    expires_at FLOAT NOT NULL,
    PRIMARY KEY (message_id)
);
CREATE INDEX ix_expiries_expires_at ON expiries (expires_at);

CREATE TABLE expired_messages (
    source_id INTEGER NOT NULL,
    external_id VARCHAR NOT NULL,
    known_through FLOAT NOT NULL,
    was_muted BOOLEAN NOT NULL,
    PRIMARY KEY (source_id, external_id)
) WITHOUT ROWID;
