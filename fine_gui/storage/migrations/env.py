"""Runs migrations inside the caller's transaction, so that a half-made study cannot exist."""

from alembic import context

from fine_gui.storage.migrate import VERSION_TABLE

context.configure(
    connection=context.config.attributes["connection"],
    version_table=VERSION_TABLE,
    transactional_ddl=True,
)
context.run_migrations()
