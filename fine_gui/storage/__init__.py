"""The study: schema, migrations and queries."""
