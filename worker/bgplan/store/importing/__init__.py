"""Copying another store in: one of release 0.1, in SQLite or Redis, or a SQLite store of this release."""
