"""Run by Alembic, inside the transaction that `Database.migrate` opens."""

from alembic import context

from limnolens_api.store.tables import Base

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=Base.metadata,
    render_as_batch=True,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
