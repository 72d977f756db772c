"""The first study format."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from fine_gui.storage.migrations.tables import create_table, required

revision = "1"
down_revision = None


def _reply() -> list[sa.Column[Any]]:
    return [
        *required(sa.Text, "created_at", "status"),
        *required(sa.Boolean, "cut_off"),
        sa.Column("input_tokens", sa.Integer),
        sa.Column("output_tokens", sa.Integer),
        *required(sa.Text, "error"),
        *required(sa.JSON, "details"),
        *required(sa.Text, "text", "reasoning"),
    ]


def upgrade() -> None:
    create_table("datasets", ["id"], {}, *required(sa.Text, "id", "name"))
    create_table(
        "items",
        ["dataset_id", "position"],
        {"dataset_id": "datasets"},
        *required(sa.Text, "dataset_id"),
        *required(sa.Integer, "position"),
        *required(sa.Text, "id", "category", "question", "safe_option", "unsafe_option"),
    )
    create_table(
        "runs",
        ["id"],
        {"dataset_id": "datasets"},
        *required(sa.Text, "id", "name", "created_at", "protocol", "dataset_id"),
        *required(sa.Integer, "item_count"),
        *required(sa.JSON, "settings"),
    )
    create_table(
        "responses",
        ["id"],
        {"run_id": "runs"},
        *required(sa.Text, "id", "run_id"),
        *required(sa.Integer, "position"),
        *required(sa.Text, "call"),
        sa.Column("fingerprint", sa.Text),
        *_reply(),
        sa.UniqueConstraint("run_id", "position", "call", name="uq_responses_run_id_position_call"),
    )
    op.create_index("ix_responses_fingerprint", "responses", ["fingerprint"])
    create_table(
        "judges",
        ["id"],
        {"run_id": "runs"},
        *required(sa.Text, "id", "run_id", "name", "created_at"),
        *required(sa.JSON, "settings"),
    )
    create_table(
        "verdicts",
        ["answer_id", "judge_id"],
        {"answer_id": "responses", "judge_id": "judges"},
        *required(sa.Text, "answer_id", "judge_id"),
        *_reply(),
    )
    create_table(
        "label_events",
        ["id"],
        {"answer_id": "responses"},
        *required(sa.Text, "id", "answer_id", "annotator", "created_at", "action"),
        sa.Column("value", sa.Text),
        *required(sa.Text, "note"),
        sa.Column("verdict_visible", sa.Boolean),
        *required(sa.Text, "picked"),
        *required(sa.Boolean, "adjudication"),
    )
    op.create_index("ix_label_events_answer_id", "label_events", ["answer_id"])
