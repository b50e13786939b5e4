"""Alembic scripts. `CONTRIBUTING.md` says how to add one."""
