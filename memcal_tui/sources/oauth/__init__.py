"""Signing in with a browser or a device code, and keeping the tokens fresh."""
