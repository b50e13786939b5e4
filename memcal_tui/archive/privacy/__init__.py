"""Mutes, exclusions and purges, and keeping their words hidden."""
