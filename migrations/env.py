"""Alembic's entry point. `outlive_api.database.migrate` hands it a connection inside a transaction."""

from alembic import context

from outlive_api.database.tables import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
context.run_migrations()
