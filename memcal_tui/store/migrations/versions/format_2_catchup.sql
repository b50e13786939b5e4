-- Stored plans are compared as text, so each gains the new field.
UPDATE items SET plan = json_set(plan, '$.free', json('false')) WHERE plan IS NOT NULL;
