"""The record of what a studio has paid for and decided, in SQLite or PostgreSQL. Begin with schema.py."""

from bgplan.store.store import Store, open_store

__all__ = ["Store", "open_store"]
