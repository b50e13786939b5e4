"""Collectors, the socket and the nightly schedule."""
