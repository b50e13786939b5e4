"""Reads a value in the cited messages. Only a value that is found there may be applied."""
