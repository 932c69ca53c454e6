"""The first schema."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "bgplan_episodes",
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
        Column("text", LargeBinary),
    )
    op.create_table(
        "bgplan_library_entries",
        Column("series", Text, primary_key=True),
        Column("kind", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("version", BigInteger, nullable=False),
        Column("first_version", BigInteger, nullable=False),
        Column("first_place", Integer, nullable=False),
        Column("body", LargeBinary),
        Index("ix_bgplan_library_entries_version", "series", "version"),
    )
    op.create_table(
        "bgplan_library_versions",
        Column("series", Text, primary_key=True),
        Column("version", BigInteger, primary_key=True),
        Column("stamp", Text, nullable=False),
        Column("written_at", Double, nullable=False),
    )
    op.create_table(
        "bgplan_forgotten",
        Column("episode_id", Text, primary_key=True),
        Column("revision", BigInteger, nullable=False),
        Column("amendment", BigInteger, nullable=False),
    )
    op.create_table(
        "bgplan_outbox",
        Column("series", Text, primary_key=True),
        Column("version", BigInteger, primary_key=True),
        Column("episode_id", Text, nullable=False),
        Column("request_id", Text, nullable=False),
        Column("correlation_id", LargeBinary),
        Column("traceparent", LargeBinary),
        Column("plan", LargeBinary, nullable=False),
    )
    op.create_table(
        "bgplan_out_of_date",
        Column("episode_id", Text, primary_key=True),
        Column("series", Text, nullable=False, index=True),
        Column("has_failed", Boolean, nullable=False),
        Column("requested_version", BigInteger),
        Column("requested_at", Double),
        Column("cause", LargeBinary, nullable=False),
    )
    op.create_table(
        "bgplan_leases",
        Column("series", Text, primary_key=True),
        Column("process", Text, nullable=False),
        Column("token", Text, nullable=False),
        Column("episode_id", Text),
        Column("taken_at", Double, nullable=False),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "bgplan_arrivals",
        Column("episode_id", Text, primary_key=True),
        Column("series", Text, nullable=False, index=True),
        Column("season", BigInteger, nullable=False),
        Column("number", BigInteger, nullable=False),
        Column("follows", BigInteger, nullable=False),
        Column("expires_at", Double, nullable=False),
    )
    op.create_table(
        "bgplan_refusals",
        Column("message_hash", Text, primary_key=True),
        Column("episode_id", Text, nullable=False, index=True),
        Column("message", Text, nullable=False),
        Column("refused_at", Double, nullable=False),
        Column("letter", LargeBinary, nullable=False),
    )
    op.create_table(
        "bgplan_answers",
        Column("key", Text, primary_key=True),
        Column("expires_at", Double, nullable=False, index=True),
        Column("body", LargeBinary, nullable=False),
    )
