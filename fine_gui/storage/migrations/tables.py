"""Shorthand for migrations. Released migrations use it, so what it makes must not change."""

from typing import Any

import sqlalchemy as sa
from alembic import op


def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False, autoincrement=False) for name in names]


def create_table(table: str, key: list[str], references: dict[str, str], *parts: Any) -> None:
    op.create_table(
        table,
        *parts,
        sa.PrimaryKeyConstraint(*key, name=f"pk_{table}"),
        *(
            sa.ForeignKeyConstraint([column], [f"{target}.id"], name=f"fk_{table}_{column}")
            for column, target in references.items()
        ),
    )
