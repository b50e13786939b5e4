"""WhatsApp: the Mac app's database, and chats exported from a phone."""
