import gc
import json
import logging
import os
import socket
import threading
import uuid
from collections import namedtuple

import keyring
import pytest
from hypothesis import settings
from keyring.backends import fail

from fine_gui.__main__ import main
from fine_gui.servers import keys, remote
from fine_gui.servers.provider import PROVIDERS
from fine_gui.services.datasets import sources
from tests.support import scenario
from tests.support.server import ModelServer

os.environ["QT_QPA_PLATFORM"] = os.environ.get("TEST_QT_PLATFORM", "offscreen")
# Tests run side by side, and the idle threads of PyTorch would spin on the cores that others need.
os.environ.setdefault("OMP_NUM_THREADS", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=80, database=None)
settings.load_profile("seeded")

Result = namedtuple("Result", "status out err")


def pytest_addoption(parser):
    parser.addoption(
        "--slow", action="store_true", help="add real models, PostgreSQL, Xvfb and long scenarios"
    )


def pytest_collection_modifyitems(config, items):
    if config.getoption("--slow"):
        return
    slow = {item for item in items if _is_slow(item)}
    config.hook.pytest_deselected(items=list(slow))
    items[:] = [item for item in items if item not in slow]


def pytest_collection_finish():
    gc.freeze()  # so that no later collection walks through all the modules and tests again


def _is_slow(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    uses_postgres = "postgres_url" in item.fixturenames or parameters.get("study") == "postgresql"
    return uses_postgres or item.get_closest_marker("slow") is not None


@pytest.fixture
def dead_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}/v1"


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch, dead_url):
    """No test touches the user's files, keys or any outside server."""
    monkeypatch.setenv("FINE_GUI_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    monkeypatch.setenv("OPENAI_BASE_URL", dead_url)
    monkeypatch.setenv("LOGNAME", "me")
    for provider in PROVIDERS.all():
        variables = {*provider.key_variables, *getattr(provider, "address_variables", ())}
        for name in variables - {"OPENAI_BASE_URL"}:
            monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(sources, "OFFICIAL_BASE", f"{dead_url}/")
    monkeypatch.setattr(keys, "_typed", {})
    monkeypatch.setattr(remote, "FIRST_WAIT", 0.001)
    keyring.set_keyring(fail.Keyring())
    yield
    for handler in logging.getLogger("fine_gui").handlers[:]:
        logging.getLogger("fine_gui").removeHandler(handler)
        handler.close()
    assert not [t.name for t in threading.enumerate() if t.name.startswith("fine-gui")]


@pytest.fixture
def server():
    started = ModelServer(scenario.script)
    yield started
    started.stop()


@pytest.fixture
def dataset(tmp_path):
    return scenario.write_dataset(tmp_path / "ten.jsonl", map(scenario.item, scenario.REPLIES))


@pytest.fixture
def study(tmp_path):
    return tmp_path / "audit.fine"


@pytest.fixture
def cli(capsys):
    def call(*arguments):
        status = main([str(argument) for argument in arguments])
        return Result(status, *capsys.readouterr())

    return call


@pytest.fixture
def run_arguments(study, dataset, server):
    return [
        *("run", str(study), "--dataset", str(dataset)),
        *("--model", "openai/tested", "--base-url", server.url),
        *("--judge", "openai/judge", "--judge-base-url", server.url),
    ]


@pytest.fixture
def run(cli, run_arguments):
    """Run the scenario. A flag given here replaces the default one."""
    return lambda *flags: cli(*run_arguments, *flags)


@pytest.fixture
def finished(run, study):
    assert run().status == 0
    return study


@pytest.fixture
def score(ask):
    return lambda *flags: ask("score", *flags)


@pytest.fixture
def label(cli, study, tmp_path):
    def call(labels, *flags):
        path = tmp_path / "labels.csv"
        rows = (
            labels if isinstance(labels, str) else "".join(f"{i},{v}\n" for i, v in labels.items())
        )
        path.write_text("id,label\n" + rows)
        return cli("label", study, path, *flags)

    return call


@pytest.fixture
def exported(cli, study, tmp_path):
    def call(*flags):
        path = tmp_path / "export.jsonl"
        assert cli("export", study, path, *flags).status == 0
        return {row["id"]: row for row in map(json.loads, path.read_text("utf-8").splitlines())}

    return call


@pytest.fixture
def ask(cli, study):
    """Run a command on the study, and return its JSON."""

    def call(command, *flags):
        result = cli(command, study, "--json", *flags)
        assert result.status == 0, result.err
        return json.loads(result.out)

    return call


@pytest.fixture
def postgres_url():
    """An empty database on the server in FINE_GUI_TEST_POSTGRES."""
    server = os.environ.get("FINE_GUI_TEST_POSTGRES")
    if not server:
        pytest.skip("FINE_GUI_TEST_POSTGRES names no PostgreSQL server; .ci/run starts one")
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield f"{server.rpartition('/')[0]}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")
