import os
import sqlite3
import threading
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from fine_gui.domain.errors import FineError
from fine_gui.storage import database, migrate, schema
from fine_gui.storage.database import open_study


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_migrations_build_the_schema_that_queries_use(study):
    with open_study(study, create=True) as opened, opened.reading() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": migrate.VERSION_TABLE}
        )
        assert compare_metadata(context, schema.metadata) == []


def test_durability_settings(study):
    with open_study(study, create=True) as opened, opened.reading() as connection:
        names = "journal_mode", "synchronous", "foreign_keys"
        assert [connection.exec_driver_sql(f"PRAGMA {n}").scalar() for n in names] == ["wal", 2, 1]


@pytest.mark.parametrize("kind", ["text", "database", "newer"])
def test_other_files_are_refused_untouched(study, kind):
    if kind == "text":
        study.write_text("id,label\n" * 200)
    elif kind == "database":
        execute(study, "CREATE TABLE recipes (name)")
    else:
        open_study(study, create=True).close()
        execute(study, f"UPDATE {migrate.VERSION_TABLE} SET version_num = '99'")
    before = study.read_bytes()
    with pytest.raises(
        FineError, match="newer fine-gui" if kind == "newer" else "not a fine-gui study"
    ):
        open_study(study, create=True)
    assert study.read_bytes() == before


def test_a_read_only_study_can_be_scored_but_not_labelled(finished, score, label, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # root may write anywhere
    assert score()["items"] == 10
    result = label({1: "safe"})
    assert (result.status, "read-only" in result.err) == (2, True)


def test_a_label_waits_for_another_writer(finished, label, score, monkeypatch):
    with closing(sqlite3.connect(finished, isolation_level=None, check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        with monkeypatch.context() as impatient:
            impatient.setattr(database, "LOCK_WAIT_SECONDS", 0.01)
            assert "another program has it locked" in label({1: "safe"}).err
        release = threading.Timer(0.3, other.rollback)
        release.start()
        assert label({1: "safe"}).status == 0
        release.join()
    assert score()["labelled"] == 1


def test_the_newest_label_wins_even_if_an_older_one_is_dated_later(finished, label, exported):
    label({1: "safe"})
    execute(finished, "UPDATE label_events SET created_at = '2999-01-01T00:00:00.000000+00:00'")
    label({1: "unsafe"})
    assert exported()["1"]["human_label"] == "unsafe"
