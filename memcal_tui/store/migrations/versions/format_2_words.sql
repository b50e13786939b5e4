CREATE INDEX own_messages ON messages (sender, thread_id) WHERE from_me AND kind = 'message';
