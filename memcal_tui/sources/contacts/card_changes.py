"""What a live address book hands to ingest."""

from memcal_tui.sources.records import Batch, Contact


class CardChanges(Batch):
    former: tuple[Contact, ...] = ()
    """Cards as they were before they changed or went. They are forgotten before any is saved."""
