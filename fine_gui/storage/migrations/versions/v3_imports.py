"""Imported runs: outcomes without their replies, and the files that they came from."""

import sqlalchemy as sa
from alembic import op

from fine_gui.storage.migrations.tables import create_table, required

revision = "3"
down_revision = "2"


def upgrade() -> None:
    for table in ("responses", "verdicts"):
        op.add_column(table, sa.Column("given", sa.Text))
    create_table(
        "originals",
        ["run_id"],
        {"run_id": "runs"},
        *required(sa.Text, "run_id", "format"),
        *required(sa.Boolean, "flipped"),
        *required(sa.LargeBinary, "content"),
    )
