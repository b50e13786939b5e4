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
