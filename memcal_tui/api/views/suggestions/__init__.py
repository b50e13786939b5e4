"""What the app fills in for the owner. It is stored nowhere, and only the owner's key writes it.

The readers load the grammar and the evidence check, so only `suggestion` is imported at start-up.
"""
