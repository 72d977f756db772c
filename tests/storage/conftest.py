"""Here `study` is a file and then a PostgreSQL database, unless a module says otherwise."""

import pytest


@pytest.fixture(params=["sqlite", "postgresql"])
def study(request, tmp_path):
    return (
        request.getfixturevalue("postgres_url")
        if request.param == "postgresql"
        else tmp_path / "audit.fine"
    )
