CREATE TABLE holes (
    id INTEGER NOT NULL,
    event_id INTEGER NOT NULL,
    cause VARCHAR NOT NULL,
    at FLOAT NOT NULL,
    active BOOLEAN DEFAULT '1' NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX holes_open ON holes (event_id) WHERE active;
