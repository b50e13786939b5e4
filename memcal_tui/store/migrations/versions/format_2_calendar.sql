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
