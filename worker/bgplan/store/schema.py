"""The tables. A change here needs a migration in migrations/versions, and a test holds the two together.

Times are Unix seconds by the database's clock. `series` is a library's key, which a lone episode has too. Every
LargeBinary holds text as packing.py packs it, and comes last in its row, where SQLite needn't read past it.
"""

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()

# The record: only `bgplan forget` deletes from these.

episodes = Table(
    "bgplan_episodes",
    metadata,
    Column("episode_id", Text, primary_key=True),
    Column("series", Text, nullable=False, index=True),
    Column("season", BigInteger, nullable=False),
    Column("number", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("amendment", BigInteger, nullable=False),
    Column("request_id", Text, nullable=False),
    Column("kept_at", Double, nullable=False),
    Column("has_text", Boolean, nullable=False),
    Column("plan", LargeBinary, nullable=False),
    Column("memory", LargeBinary, nullable=False),
    Column("text", LargeBinary),  # the episode as it was received
)

library_entries = Table(
    "bgplan_library_entries",
    metadata,
    Column("series", Text, primary_key=True),
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("version", BigInteger, nullable=False),  # of the library, when this entry last changed
    Column("first_version", BigInteger, nullable=False),
    Column("first_place", Integer, nullable=False),  # among the entries of that version
    Column("body", LargeBinary),  # null once deleted, so that a process with an older copy hears of it
    Index("ix_bgplan_library_entries_version", "series", "version"),
)

library_versions = Table(
    "bgplan_library_versions",
    metadata,
    Column("series", Text, primary_key=True),
    Column("version", BigInteger, primary_key=True),
    Column("stamp", Text, nullable=False),  # A restored backup gives numbers out again, but never stamps.
    Column("written_at", Double, nullable=False),
)

forgotten = Table(
    "bgplan_forgotten",
    metadata,
    Column("episode_id", Text, primary_key=True),
    Column("revision", BigInteger, nullable=False),
    Column("amendment", BigInteger, nullable=False),
)

# Work that is still to do.

outbox = Table(
    "bgplan_outbox",
    metadata,
    Column("series", Text, primary_key=True),
    Column("version", BigInteger, primary_key=True),  # of the library that it was kept with
    Column("episode_id", Text, nullable=False),
    Column("request_id", Text, nullable=False),
    Column("correlation_id", LargeBinary),
    Column("traceparent", LargeBinary),
    Column("plan", LargeBinary, nullable=False),
)

out_of_date = Table(
    "bgplan_out_of_date",
    metadata,
    Column("episode_id", Text, primary_key=True),
    Column("series", Text, nullable=False, index=True),
    Column("has_failed", Boolean, nullable=False),
    Column("requested_version", BigInteger),  # of the library, when the broker last took a request to replan it
    Column("requested_at", Double),
    Column("cause", LargeBinary, nullable=False),
)

# What is going on now.

leases = Table(
    "bgplan_leases",
    metadata,
    Column("series", Text, primary_key=True),
    Column("process", Text, nullable=False),
    Column("token", Text, nullable=False),
    Column("episode_id", Text),
    Column("taken_at", Double, nullable=False),
    Column("expires_at", Double, nullable=False),
)

arrivals = Table(
    "bgplan_arrivals",
    metadata,
    Column("episode_id", Text, primary_key=True),
    Column("series", Text, nullable=False, index=True),
    Column("season", BigInteger, nullable=False),
    Column("number", BigInteger, nullable=False),
    Column("follows", BigInteger, nullable=False),
    Column("expires_at", Double, nullable=False),
)

refusals = Table(
    "bgplan_refusals",
    metadata,
    Column("message_hash", Text, primary_key=True),
    Column("episode_id", Text, nullable=False, index=True),
    Column("message", Text, nullable=False),
    Column("refused_at", Double, nullable=False),
    Column("letter", LargeBinary, nullable=False),
)

answers = Table(
    "bgplan_answers",
    metadata,
    Column("key", Text, primary_key=True),
    Column("expires_at", Double, nullable=False, index=True),
    Column("body", LargeBinary, nullable=False),
)
