"""Alembic runs this file, inside the transaction that store/migrating.py has begun."""

from alembic import context

from bgplan.store.migrating import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
