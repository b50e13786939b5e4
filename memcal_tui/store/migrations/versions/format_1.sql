-- The first format. A released migration is never changed.

CREATE TABLE backlog (
    message_id INTEGER NOT NULL,
    thread_id INTEGER NOT NULL,
    PRIMARY KEY (message_id)
);
CREATE INDEX ix_backlog_thread_id ON backlog (thread_id);

CREATE TABLE calendar_entries (
    message_id INTEGER NOT NULL,
    uid VARCHAR NOT NULL,
    entry VARCHAR NOT NULL,
    copied BOOLEAN DEFAULT '0' NOT NULL,
    PRIMARY KEY (message_id, uid)
);
CREATE INDEX entries_by_uid ON calendar_entries (uid);
CREATE INDEX entries_to_copy ON calendar_entries (message_id) WHERE NOT copied;

CREATE TABLE changes (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    at FLOAT NOT NULL,
    writer VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    event_id INTEGER,
    target_id INTEGER,
    outcome VARCHAR DEFAULT 'applied' NOT NULL,
    state VARCHAR,
    reason VARCHAR,
    covers VARCHAR DEFAULT '[]' NOT NULL,
    differences VARCHAR DEFAULT '[]' NOT NULL
);
CREATE INDEX changes_open ON changes (event_id) WHERE state = 'open';
CREATE INDEX ix_changes_event_id ON changes (event_id);
CREATE INDEX ix_changes_target_id ON changes (target_id);

CREATE TABLE checked_spans (
    source_id INTEGER NOT NULL,
    since FLOAT NOT NULL,
    until FLOAT NOT NULL,
    PRIMARY KEY (source_id, since)
)
 WITHOUT ROWID;

CREATE TABLE citations (
    id INTEGER NOT NULL,
    change_id INTEGER NOT NULL,
    event_id INTEGER,
    message_id INTEGER NOT NULL,
    quote VARCHAR NOT NULL,
    active BOOLEAN NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(change_id) REFERENCES changes (id),
    FOREIGN KEY(event_id) REFERENCES events (id),
    FOREIGN KEY(message_id) REFERENCES messages (id)
);
CREATE INDEX ix_citations_change_id ON citations (change_id);
CREATE INDEX ix_citations_event_id ON citations (event_id);
CREATE INDEX ix_citations_message_id ON citations (message_id);

CREATE TABLE claims (
    id INTEGER NOT NULL,
    change_id INTEGER NOT NULL,
    event_id INTEGER,
    scope VARCHAR NOT NULL,
    field VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    evidence_at FLOAT NOT NULL,
    message_id INTEGER NOT NULL,
    beside_start VARCHAR,
    reaffirms BOOLEAN DEFAULT '0' NOT NULL,
    active BOOLEAN NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(change_id) REFERENCES changes (id),
    FOREIGN KEY(event_id) REFERENCES events (id)
);
CREATE INDEX ix_claims_change_id ON claims (change_id);
CREATE INDEX ix_claims_event_id ON claims (event_id);

CREATE TABLE contacts (
    address VARCHAR NOT NULL,
    card VARCHAR NOT NULL,
    name VARCHAR NOT NULL,
    PRIMARY KEY (address, card)
)
 WITHOUT ROWID;
CREATE INDEX ix_contacts_card ON contacts (card);

CREATE TABLE curated (
    note_id INTEGER NOT NULL,
    change_id INTEGER NOT NULL,
    rule VARCHAR NOT NULL,
    PRIMARY KEY (note_id, change_id)
)
 WITHOUT ROWID;

CREATE TABLE dream_calls (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    run_id INTEGER NOT NULL,
    reader VARCHAR NOT NULL,
    parts VARCHAR NOT NULL,
    events VARCHAR NOT NULL,
    state VARCHAR DEFAULT 'sent' NOT NULL,
    fault VARCHAR,
    error VARCHAR,
    input_tokens INTEGER DEFAULT '0' NOT NULL,
    cached_tokens INTEGER DEFAULT '0' NOT NULL,
    output_tokens INTEGER DEFAULT '0' NOT NULL,
    parts_settled INTEGER DEFAULT '0' NOT NULL,
    settled BOOLEAN DEFAULT '0' NOT NULL,
    reviewed INTEGER DEFAULT '0' NOT NULL,
    verdicts VARCHAR DEFAULT '[]' NOT NULL,
    erased BOOLEAN DEFAULT '0' NOT NULL,
    instructions VARCHAR NOT NULL,
    agenda VARCHAR NOT NULL,
    prompt VARCHAR NOT NULL,
    answer VARCHAR DEFAULT '' NOT NULL,
    FOREIGN KEY(run_id) REFERENCES dream_runs (id)
);
CREATE INDEX calls_unsettled ON dream_calls (id) WHERE NOT settled;
CREATE INDEX ix_dream_calls_run_id ON dream_calls (run_id);

CREATE TABLE dream_position (
    id INTEGER NOT NULL,
    change_id INTEGER NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE dream_queue (
    message_id INTEGER NOT NULL,
    PRIMARY KEY (message_id)
);

CREATE TABLE dream_reads (
    message_id INTEGER NOT NULL,
    reader VARCHAR NOT NULL,
    PRIMARY KEY (message_id)
);

CREATE TABLE dream_runs (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    cause VARCHAR NOT NULL,
    began_at FLOAT NOT NULL,
    ended_at FLOAT,
    state VARCHAR DEFAULT 'running' NOT NULL,
    error VARCHAR,
    model VARCHAR,
    after_change INTEGER NOT NULL,
    last_change INTEGER,
    remarks VARCHAR DEFAULT '[]' NOT NULL
);

CREATE TABLE dream_shown (
    call_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    PRIMARY KEY (call_id, message_id)
)
 WITHOUT ROWID;
CREATE INDEX ix_dream_shown_message_id ON dream_shown (message_id);

CREATE TABLE dream_troubles (
    thread_id INTEGER NOT NULL,
    most_threads INTEGER NOT NULL,
    most_messages INTEGER NOT NULL,
    failed_alone_in INTEGER,
    PRIMARY KEY (thread_id)
);

CREATE TABLE effects (
    id INTEGER NOT NULL,
    change_id INTEGER NOT NULL,
    table_name VARCHAR NOT NULL,
    row_id INTEGER NOT NULL,
    column_name VARCHAR NOT NULL,
    old VARCHAR NOT NULL,
    new VARCHAR NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(change_id) REFERENCES changes (id)
);
CREATE INDEX ix_effects_change_id ON effects (change_id);

CREATE TABLE events (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    uid VARCHAR,
    merged_into INTEGER,
    merged_key VARCHAR DEFAULT '' NOT NULL,
    version INTEGER DEFAULT '0' NOT NULL,
    touched INTEGER DEFAULT '0' NOT NULL,
    starts_at FLOAT,
    lapses_at FLOAT,
    reviewed_at FLOAT,
    "plan" VARCHAR,
    stamps VARCHAR DEFAULT '{}' NOT NULL,
    UNIQUE (uid)
);
CREATE INDEX events_by_touch ON events (touched);
CREATE INDEX ix_events_lapses_at ON events (lapses_at);
CREATE INDEX ix_events_merged_into ON events (merged_into);
CREATE INDEX ix_events_starts_at ON events (starts_at);

CREATE TABLE flag_counts (
    event_id INTEGER NOT NULL,
    thread_id INTEGER NOT NULL,
    link VARCHAR NOT NULL,
    messages INTEGER NOT NULL,
    PRIMARY KEY (event_id, thread_id, link)
)
 WITHOUT ROWID;

CREATE TABLE flags (
    message_id INTEGER NOT NULL,
    event_id INTEGER NOT NULL,
    thread_id INTEGER NOT NULL,
    link VARCHAR NOT NULL,
    PRIMARY KEY (message_id, event_id)
)
 WITHOUT ROWID;
CREATE INDEX flags_by_event ON flags (event_id, link, message_id);

CREATE TABLE gate_events (
    event_id INTEGER NOT NULL,
    digest INTEGER NOT NULL,
    searched BOOLEAN NOT NULL,
    PRIMARY KEY (event_id)
);
CREATE INDEX ix_gate_events_searched ON gate_events (searched);

CREATE TABLE gate_state (
    id INTEGER NOT NULL,
    touched INTEGER DEFAULT '0' NOT NULL,
    last_turn INTEGER DEFAULT '0' NOT NULL,
    tidied_at FLOAT DEFAULT '0' NOT NULL,
    possible FLOAT DEFAULT '0' NOT NULL,
    notice FLOAT DEFAULT '0' NOT NULL,
    overrides_file VARCHAR DEFAULT '' NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE grading (
    id INTEGER NOT NULL,
    through_change INTEGER NOT NULL,
    PRIMARY KEY (id)
);

CREATE TABLE hour_counts (
    hour INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    PRIMARY KEY (hour, source_id)
)
 WITHOUT ROWID;

CREATE TABLE incidents (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    at FLOAT NOT NULL,
    kind VARCHAR NOT NULL,
    subject VARCHAR NOT NULL,
    occasion VARCHAR NOT NULL,
    failed BOOLEAN NOT NULL
);
CREATE INDEX incidents_by_signature ON incidents (kind, subject);

CREATE TABLE journal_position (
    id INTEGER NOT NULL,
    change_id INTEGER NOT NULL,
    done INTEGER DEFAULT '0' NOT NULL,
    head VARCHAR,
    PRIMARY KEY (id)
);

CREATE TABLE links (
    thread_id INTEGER NOT NULL,
    event_id INTEGER NOT NULL,
    since_time FLOAT NOT NULL,
    since_message INTEGER NOT NULL,
    PRIMARY KEY (thread_id, event_id)
)
 WITHOUT ROWID;
CREATE INDEX ix_links_event_id ON links (event_id);

CREATE VIRTUAL TABLE message_words USING fts5(
    text, subject, sender, letters, content=messages, content_rowid=id, columnsize=0,
    tokenize='unicode61 remove_diacritics 2');

CREATE TABLE messages (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL,
    thread_id INTEGER NOT NULL,
    sent_at FLOAT NOT NULL,
    arrived_at FLOAT NOT NULL,
    kind VARCHAR NOT NULL,
    role VARCHAR,
    hidden INTEGER NOT NULL,
    history BOOLEAN NOT NULL,
    from_me BOOLEAN NOT NULL,
    bulk BOOLEAN NOT NULL,
    deleted BOOLEAN NOT NULL,
    revises INTEGER,
    external_id VARCHAR NOT NULL,
    sender VARCHAR NOT NULL,
    address VARCHAR NOT NULL,
    subject VARCHAR NOT NULL,
    text VARCHAR NOT NULL,
    letters VARCHAR DEFAULT '' NOT NULL
);
CREATE INDEX messages_by_identity ON messages (source_id, external_id);
CREATE INDEX messages_by_thread ON messages (thread_id, sent_at);
CREATE INDEX messages_unlisted ON messages (source_id) WHERE hidden != 0 OR role != 'user';
CREATE INDEX owner_turns ON messages (id) WHERE role = 'user';

CREATE TABLE nominations (
    message_id INTEGER NOT NULL,
    event_id INTEGER NOT NULL,
    score FLOAT NOT NULL,
    reasons VARCHAR NOT NULL,
    PRIMARY KEY (message_id, event_id)
)
 WITHOUT ROWID;
CREATE INDEX ix_nominations_event_id ON nominations (event_id);

CREATE TABLE note_evidence (
    id INTEGER NOT NULL,
    note_id INTEGER NOT NULL,
    change_id INTEGER NOT NULL,
    message_id INTEGER,
    incident_id INTEGER,
    at FLOAT NOT NULL,
    noted_at FLOAT NOT NULL,
    weight VARCHAR NOT NULL,
    active BOOLEAN DEFAULT '1' NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(note_id) REFERENCES notes (id),
    FOREIGN KEY(change_id) REFERENCES changes (id)
);
CREATE INDEX ix_note_evidence_change_id ON note_evidence (change_id);
CREATE INDEX ix_note_evidence_incident_id ON note_evidence (incident_id);
CREATE INDEX ix_note_evidence_note_id ON note_evidence (note_id);

CREATE TABLE note_words (
    word VARCHAR NOT NULL,
    note_id INTEGER NOT NULL,
    in_subject BOOLEAN NOT NULL,
    PRIMARY KEY (word, note_id)
)
 WITHOUT ROWID;

CREATE TABLE notes (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    kind VARCHAR NOT NULL,
    subject VARCHAR NOT NULL,
    attribute VARCHAR NOT NULL,
    value VARCHAR NOT NULL,
    "key" VARCHAR NOT NULL,
    terms VARCHAR NOT NULL,
    restricted BOOLEAN DEFAULT '0' NOT NULL,
    state VARCHAR DEFAULT 'active' NOT NULL,
    merged_into INTEGER,
    disputed BOOLEAN DEFAULT '0' NOT NULL,
    answered INTEGER DEFAULT '0' NOT NULL,
    status VARCHAR DEFAULT 'withdrawn' NOT NULL,
    evidence_at FLOAT DEFAULT '0' NOT NULL,
    stated BOOLEAN DEFAULT '0' NOT NULL,
    fades_at FLOAT,
    records INTEGER DEFAULT '0' NOT NULL,
    occasions INTEGER DEFAULT '0' NOT NULL,
    journaled BOOLEAN DEFAULT '0' NOT NULL
);
CREATE INDEX ix_notes_key ON notes ("key");
CREATE INDEX notes_in_use ON notes ("key") WHERE status = 'active' AND NOT restricted;
CREATE INDEX notes_merged ON notes (merged_into) WHERE merged_into IS NOT NULL;
CREATE INDEX notes_warning ON notes (evidence_at) WHERE kind = 'pattern' AND status = 'active' AND NOT restricted;

CREATE TABLE open_threads (
    thread_id INTEGER NOT NULL,
    messages INTEGER NOT NULL,
    newest INTEGER NOT NULL,
    rung VARCHAR DEFAULT 'quiet' NOT NULL,
    score FLOAT DEFAULT '0' NOT NULL,
    PRIMARY KEY (thread_id)
);
CREATE INDEX open_threads_by_rung ON open_threads (rung, score);

CREATE TABLE outcomes (
    message_id INTEGER NOT NULL,
    at FLOAT NOT NULL,
    changed BOOLEAN NOT NULL,
    PRIMARY KEY (message_id)
);
CREATE INDEX ix_outcomes_at ON outcomes (at);

CREATE TABLE overrides (
    id INTEGER NOT NULL,
    possible FLOAT,
    notice FLOAT,
    PRIMARY KEY (id)
);

CREATE TABLE reviews (
    id INTEGER NOT NULL,
    change_id INTEGER NOT NULL,
    message_id INTEGER NOT NULL,
    event_id INTEGER,
    reviewer VARCHAR NOT NULL,
    concerned BOOLEAN NOT NULL,
    active BOOLEAN DEFAULT '1' NOT NULL,
    PRIMARY KEY (id),
    FOREIGN KEY(change_id) REFERENCES changes (id)
);
CREATE INDEX ix_reviews_change_id ON reviews (change_id);
CREATE INDEX ix_reviews_message_id ON reviews (message_id);

CREATE TABLE scores (
    message_id INTEGER NOT NULL,
    thread_id INTEGER NOT NULL,
    link FLOAT NOT NULL,
    "plan" FLOAT NOT NULL,
    linked BOOLEAN NOT NULL,
    PRIMARY KEY (message_id)
);
CREATE INDEX scores_by_link ON scores (thread_id, link);
CREATE INDEX scores_by_plan ON scores (thread_id, "plan");

CREATE TABLE sender_rules (
    sender VARCHAR NOT NULL,
    rule VARCHAR NOT NULL,
    PRIMARY KEY (sender)
);

CREATE TABLE set_aside (
    source_id INTEGER NOT NULL,
    problem VARCHAR NOT NULL,
    at FLOAT NOT NULL,
    PRIMARY KEY (source_id, problem),
    FOREIGN KEY(source_id) REFERENCES sources (id)
)
 WITHOUT ROWID;

CREATE TABLE snapshots (
    change_id INTEGER NOT NULL,
    subject VARCHAR NOT NULL,
    state VARCHAR,
    PRIMARY KEY (change_id, subject),
    FOREIGN KEY(change_id) REFERENCES changes (id)
)
 WITHOUT ROWID;
CREATE INDEX ix_snapshots_subject ON snapshots (subject);

CREATE TABLE sources (
    id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    origin VARCHAR NOT NULL,
    cursor VARCHAR DEFAULT '{}' NOT NULL,
    first_began_at FLOAT NOT NULL,
    first_done BOOLEAN DEFAULT '0' NOT NULL,
    history_before FLOAT NOT NULL,
    has_history BOOLEAN DEFAULT '0' NOT NULL,
    checked_through FLOAT,
    attempted_at FLOAT,
    due_at FLOAT DEFAULT '0' NOT NULL,
    failures INTEGER DEFAULT '0' NOT NULL,
    error VARCHAR,
    progress FLOAT,
    gaps VARCHAR DEFAULT '[]' NOT NULL,
    written_at FLOAT,
    set_aside INTEGER DEFAULT '0' NOT NULL,
    set_aside_at FLOAT,
    PRIMARY KEY (id),
    UNIQUE (name)
);

CREATE TABLE thread_keys (
    source_id INTEGER NOT NULL,
    "key" VARCHAR NOT NULL,
    thread_id INTEGER NOT NULL,
    PRIMARY KEY (source_id, "key")
)
 WITHOUT ROWID;
CREATE INDEX ix_thread_keys_thread_id ON thread_keys (thread_id);

CREATE TABLE threads (
    id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
    source_id INTEGER NOT NULL,
    name VARCHAR NOT NULL,
    rule VARCHAR,
    platform_muted BOOLEAN DEFAULT '0' NOT NULL,
    joined_into INTEGER,
    FOREIGN KEY(source_id) REFERENCES sources (id)
);
CREATE INDEX threads_ruled ON threads (name) WHERE rule IS NOT NULL;

CREATE TABLE title_words (
    word VARCHAR NOT NULL,
    lapses_at FLOAT NOT NULL,
    event_id INTEGER NOT NULL,
    PRIMARY KEY (word, lapses_at, event_id)
)
 WITHOUT ROWID;
CREATE INDEX ix_title_words_event_id ON title_words (event_id);

CREATE TABLE turns (
    id INTEGER NOT NULL,
    session VARCHAR NOT NULL,
    turn VARCHAR NOT NULL,
    at FLOAT NOT NULL,
    message_id INTEGER,
    last_message INTEGER NOT NULL,
    last_change INTEGER NOT NULL,
    briefed_at FLOAT,
    brief BLOB,
    flagged VARCHAR DEFAULT '[]' NOT NULL,
    replies VARCHAR DEFAULT '[]' NOT NULL,
    change_at_reply INTEGER,
    waiting BOOLEAN DEFAULT '0' NOT NULL,
    grade VARCHAR,
    graded_event INTEGER,
    false_update BOOLEAN DEFAULT '0' NOT NULL,
    reported VARCHAR DEFAULT '' NOT NULL,
    PRIMARY KEY (id)
);
CREATE INDEX ix_turns_at ON turns (at);
CREATE INDEX ix_turns_session ON turns (session);
CREATE UNIQUE INDEX turns_by_name ON turns (session, turn);
CREATE INDEX turns_graded ON turns (at) WHERE grade IS NOT NULL OR false_update;
CREATE INDEX turns_to_grade ON turns (id) WHERE waiting;

CREATE TABLE unrouted (
    thread_id INTEGER NOT NULL,
    PRIMARY KEY (thread_id)
);

CREATE TABLE unscored (
    message_id INTEGER NOT NULL,
    touched INTEGER DEFAULT '0' NOT NULL,
    PRIMARY KEY (message_id)
);

CREATE TRIGGER score_opened AFTER INSERT ON backlog BEGIN
    INSERT INTO unscored (message_id) VALUES (new.message_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER route_closed AFTER DELETE ON backlog BEGIN
    INSERT INTO unrouted (thread_id) VALUES (old.thread_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER route_raised AFTER INSERT ON flag_counts BEGIN
    INSERT INTO unrouted (thread_id) VALUES (new.thread_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER route_cleared AFTER DELETE ON flag_counts BEGIN
    INSERT INTO unrouted (thread_id) VALUES (old.thread_id) ON CONFLICT DO NOTHING;
END;

CREATE TRIGGER flag_added AFTER INSERT ON flags BEGIN
    INSERT INTO flag_counts (event_id, thread_id, link, messages)
    VALUES (new.event_id, new.thread_id, new.link, 1)
    ON CONFLICT DO UPDATE SET messages = messages + 1;
END;

CREATE TRIGGER flag_removed AFTER DELETE ON flags BEGIN
    UPDATE flag_counts SET messages = messages - 1
    WHERE event_id = old.event_id AND thread_id = old.thread_id AND link = old.link;
    DELETE FROM flag_counts WHERE messages = 0
    AND event_id = old.event_id AND thread_id = old.thread_id AND link = old.link;
END;

CREATE TRIGGER backlog_added AFTER INSERT ON backlog BEGIN
    INSERT INTO open_threads (thread_id, messages, newest)
    VALUES (new.thread_id, 1, new.message_id)
    ON CONFLICT DO UPDATE SET messages = messages + 1, newest = max(newest, new.message_id);
END;

CREATE TRIGGER backlog_removed AFTER DELETE ON backlog BEGIN
    UPDATE open_threads SET messages = messages - 1 WHERE thread_id = old.thread_id;
    DELETE FROM open_threads WHERE messages = 0 AND thread_id = old.thread_id;
END;

INSERT INTO gate_state (id) VALUES (1);
INSERT INTO overrides (id) VALUES (1);
