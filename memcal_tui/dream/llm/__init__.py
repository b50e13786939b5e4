"""The two ways to reach a model, behind one function."""
