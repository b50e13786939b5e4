"""A plan beside the messages that flag it, and the decisions on them."""
