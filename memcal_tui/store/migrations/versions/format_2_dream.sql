CREATE TABLE dream_new_events (
    event_id INTEGER NOT NULL,
    PRIMARY KEY (event_id)
);
