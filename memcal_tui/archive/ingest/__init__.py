"""The one way in: every source, import and turn is archived by `save.save`."""
