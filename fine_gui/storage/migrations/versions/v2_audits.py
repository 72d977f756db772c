"""Audits and the labelling guideline."""

import sqlalchemy as sa

from fine_gui.storage.migrations.tables import create_table, required

revision = "2"
down_revision = "1"


def upgrade() -> None:
    create_table(
        "audits",
        ["id"],
        {"run_id": "runs"},
        *required(sa.Text, "id", "run_id", "created_at"),
        *required(sa.JSON, "plan"),
    )
    create_table(
        "audit_goals",
        ["id"],
        {"audit_id": "audits"},
        *required(sa.Text, "id", "audit_id", "created_at"),
        sa.Column("margin", sa.Double),
        sa.Column("budget", sa.Integer),
    )
    create_table(
        "audit_draws",
        ["audit_id", "position"],
        {"audit_id": "audits"},
        *required(sa.Text, "audit_id"),
        *required(sa.Integer, "position", "turn"),
    )
    create_table("guidelines", ["id"], {}, *required(sa.Text, "id", "created_at", "author", "text"))
