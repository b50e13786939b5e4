CREATE TABLE holes (
    id INTEGER NOT NULL,
    event_id INTEGER NOT NULL,
    cause VARCHAR NOT NULL,
    at FLOAT NOT NULL,
    active BOOLEAN DEFAULT '1' NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX holes_open ON holes (event_id) WHERE active;
CREATE INDEX holes_by_event ON holes (event_id, cause);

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
INSERT OR IGNORE INTO flags (message_id, event_id, thread_id, link)
SELECT m.id, e.id, m.thread_id, 'strong'
FROM links l CROSS JOIN events e ON e.id = l.event_id CROSS JOIN messages m ON m.thread_id = l.thread_id
WHERE (e.lapses_at >= m.arrived_at OR (e.lapses_at >= m.sent_at AND NOT m.history)) AND NOT m.hidden
AND (m.sent_at > l.since_time
    OR (m.id >= l.since_message AND (NOT m.history OR m.sent_at = l.since_time)))
AND NOT EXISTS (SELECT 1 FROM reviews r WHERE r.message_id = m.id AND r.active
    AND (r.event_id = e.id OR r.event_id IS NULL));
INSERT OR IGNORE INTO flags (message_id, event_id, thread_id, link)
SELECT m.id, e.id, m.thread_id, 'checked'
FROM reviews a CROSS JOIN events e ON e.id = a.event_id CROSS JOIN messages m ON m.id = a.message_id
WHERE (e.lapses_at >= m.arrived_at OR (e.lapses_at >= m.sent_at AND NOT m.history)) AND NOT m.hidden
AND a.active AND a.reviewer = 'assistant'
AND NOT EXISTS (SELECT 1 FROM reviews r WHERE r.message_id = m.id AND r.active
    AND (r.event_id = e.id OR r.event_id IS NULL) AND r.reviewer != 'assistant');
INSERT OR IGNORE INTO backlog (message_id, thread_id)
SELECT m.id, m.thread_id FROM flags f CROSS JOIN messages m ON m.id = f.message_id
WHERE f.link != 'checked' AND NOT m.history AND m.kind != 'turn';
