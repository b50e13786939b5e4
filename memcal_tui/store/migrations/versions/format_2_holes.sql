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

ALTER TABLE sources ADD COLUMN cut_off_at FLOAT;
ALTER TABLE sources ADD COLUMN account VARCHAR;
