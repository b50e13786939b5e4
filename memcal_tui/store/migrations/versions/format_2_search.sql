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
