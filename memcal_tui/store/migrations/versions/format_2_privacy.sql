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
