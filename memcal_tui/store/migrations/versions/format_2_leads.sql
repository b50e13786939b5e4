-- Leads. The gate now scores linked threads too, so it reads the backlog again.
ALTER TABLE nominations ADD COLUMN is_lead BOOLEAN DEFAULT '1' NOT NULL;
ALTER TABLE flag_counts ADD COLUMN leads INTEGER DEFAULT '0' NOT NULL;
INSERT OR IGNORE INTO unscored (message_id) SELECT message_id FROM backlog;

UPDATE flag_counts AS c SET leads = (SELECT count(*) FROM nominations n
    CROSS JOIN flags f ON f.message_id = n.message_id AND f.item_id = n.item_id
    WHERE n.item_id = c.item_id AND f.thread_id = c.thread_id AND f.link = c.link);

DROP TRIGGER flag_added;
CREATE TRIGGER flag_added AFTER INSERT ON flags BEGIN
    INSERT INTO flag_counts (item_id, thread_id, link, messages, leads)
    VALUES (new.item_id, new.thread_id, new.link, 1, EXISTS (SELECT 1 FROM nominations
        WHERE message_id = new.message_id AND item_id = new.item_id AND is_lead))
    ON CONFLICT DO UPDATE SET messages = messages + 1, leads = leads + excluded.leads;
END;

DROP TRIGGER flag_removed;
CREATE TRIGGER flag_removed AFTER DELETE ON flags BEGIN
    UPDATE flag_counts SET messages = messages - 1, leads = leads - EXISTS (SELECT 1 FROM nominations
        WHERE message_id = old.message_id AND item_id = old.item_id AND is_lead)
    WHERE item_id = old.item_id AND thread_id = old.thread_id AND link = old.link;
    DELETE FROM flag_counts WHERE messages = 0
    AND item_id = old.item_id AND thread_id = old.thread_id AND link = old.link;
END;

CREATE TRIGGER lead_added AFTER INSERT ON nominations WHEN new.is_lead BEGIN
    UPDATE flag_counts SET leads = leads + 1 WHERE item_id = new.item_id AND (thread_id, link) = (
        SELECT thread_id, link FROM flags WHERE message_id = new.message_id AND item_id = new.item_id);
END;

CREATE TRIGGER lead_removed AFTER DELETE ON nominations WHEN old.is_lead BEGIN
    UPDATE flag_counts SET leads = leads - 1 WHERE item_id = old.item_id AND (thread_id, link) = (
        SELECT thread_id, link FROM flags WHERE message_id = old.message_id AND item_id = old.item_id);
END;
