"""Alembic's entry point. The caller's transaction makes an upgrade all or nothing."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
