"""Mail: the IMAP source, and the reading of a raw mail that file imports share with it."""
