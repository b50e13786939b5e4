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
