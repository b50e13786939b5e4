-- Until the gate has read it, a flag counts as a lead: the brief must not say that none was found.
INSERT OR IGNORE INTO nominations (message_id, item_id, score, reasons)
SELECT f.message_id, f.item_id, 0, '[]' FROM flags f JOIN backlog b ON b.message_id = f.message_id
WHERE f.link = 'strong';
