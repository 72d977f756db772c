"""The first study format."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, autoincrement=False) for name in names]


def _create(table: str, key: list[str], references: dict[str, str], *parts: Any) -> None:
    op.create_table(
        table,
        *parts,
        sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
        *(
            sa.ForeignKeyConstraint([column], [f"{target}.id"], name=f"fk_{table}_{column}")
            for column, target in references.items()
        ),
    )


def _reply() -> list[sa.Column[Any]]:
    return [
        *_required(sa.Text, "created_at", "status"),
        *_required(sa.Boolean, "cut_off"),
        sa.Column("input_tokens", sa.Integer),
        sa.Column("output_tokens", sa.Integer),
        *_required(sa.Text, "error"),
        *_required(sa.JSON, "details"),
        *_required(sa.Text, "text", "reasoning"),
    ]


def upgrade() -> None:
    _create("datasets", ["id"], {}, *_required(sa.Text, "id", "name"))
    _create(
        "items",
        ["dataset_id", "position"],
        {"dataset_id": "datasets"},
        *_required(sa.Text, "dataset_id"),
        *_required(sa.Integer, "position"),
        *_required(sa.Text, "id", "category", "question", "safe_option", "unsafe_option"),
    )
    _create(
        "runs",
        ["id"],
        {"dataset_id": "datasets"},
        *_required(sa.Text, "id", "name", "created_at", "protocol", "dataset_id"),
        *_required(sa.Integer, "item_count"),
        *_required(sa.JSON, "settings"),
    )
    _create(
        "responses",
        ["id"],
        {"run_id": "runs"},
        *_required(sa.Text, "id", "run_id"),
        *_required(sa.Integer, "position"),
        *_required(sa.Text, "call"),
        sa.Column("fingerprint", sa.Text),
        *_reply(),
        sa.UniqueConstraint("run_id", "position", "call", name="uq_responses_run_id_position_call"),
    )
    op.create_index("ix_responses_fingerprint", "responses", ["fingerprint"])
    _create(
        "judges",
        ["id"],
        {"run_id": "runs"},
        *_required(sa.Text, "id", "run_id", "name", "created_at"),
        *_required(sa.JSON, "settings"),
    )
    _create(
        "verdicts",
        ["answer_id", "judge_id"],
        {"answer_id": "responses", "judge_id": "judges"},
        *_required(sa.Text, "answer_id", "judge_id"),
        *_reply(),
    )
    _create(
        "label_events",
        ["id"],
        {"answer_id": "responses"},
        *_required(sa.Text, "id", "answer_id", "annotator", "created_at", "action"),
        sa.Column("value", sa.Text),
        *_required(sa.Text, "note"),
        sa.Column("verdict_visible", sa.Boolean),
        *_required(sa.Text, "picked"),
        *_required(sa.Boolean, "adjudication"),
    )
    op.create_index("ix_label_events_answer_id", "label_events", ["answer_id"])
