"""Alembic runs this file, on the connection that `configuration` hands it."""

from alembic import context

from themecrawl.ingest.library.schema import metadata

context.configure(context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True)
context.run_migrations()
