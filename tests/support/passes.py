"""Runs a source's passes as the engine does, without a database."""

import json


class Passes:
    def __init__(self, source):
        self.source, self.cursor = source, {}
        self.gaps, self.set_aside, self.batches = [], [], []

    def run(self, most_batches=None):
        """The messages of one pass, which can be cut short as by a crash."""
        self.set_aside, self.batches = [], []
        for batch in self.source.collect(self.cursor):
            self.batches.append(batch)
            self.set_aside += batch.set_aside
            self.gaps = self.gaps if batch.gaps is None else batch.gaps
            if batch.cursor is not None:
                self.cursor = json.loads(json.dumps(batch.cursor))
            if len(self.batches) == most_batches:
                break
        return [message for batch in self.batches for message in batch.messages]

    def ids(self, most_batches=None):
        """A deletion is marked with a minus."""
        return sorted("-" * each.deleted + each.id for each in self.run(most_batches))
