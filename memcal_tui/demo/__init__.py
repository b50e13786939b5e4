"""An invented week on a throwaway home, and the poker change that arrives while you watch."""
