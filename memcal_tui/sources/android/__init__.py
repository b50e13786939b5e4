"""Text messages from an Android phone, as SMS Backup & Restore saves them."""
