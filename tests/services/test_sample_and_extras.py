import sys

import pytest

from fine_gui.formats.prompt_files import builtin_prompts
from fine_gui.formats.recordings import read_recording
from fine_gui.paths import bundled
from fine_gui.services import extras
from fine_gui.services.review.run_view import load_view
from fine_gui.services.runs.recorded_runs import record_run
from fine_gui.services.runs.sample import has_own_runs, sample_study
from fine_gui.services.studies import list_runs, open_study


def test_the_sample_is_the_recordings_whole_and_without_labels(tmp_path):
    with open_study(sample_study()) as study:
        runs = list_runs(study)
        assert len(runs) == 2
        assert not has_own_runs(runs) and not has_own_runs(runs[:1])
        assert has_own_runs([runs[0], runs[0]])  # a copy from before a recording was added
        for run in runs:
            view = load_view(study, run)
            assert (view.tally.overall().items, view.unfinished, len(run.judges)) == (60, 0, 2)
            assert not view.judge.is_baseline  # for the commands too, not only in the window
            assert not any(outcome.stances for outcome in view.outcomes)
            header, recorded = read_recording(
                bundled(f"data/sample/{run.model.model.split('/')[1]}.jsonl")
            )
            assert (header["dataset_id"], run.prompts) == (run.dataset_id, builtin_prompts())
            record_run(study, run, tmp_path / "again.jsonl")
            assert read_recording(tmp_path / "again.jsonl")[1] == recorded


def test_the_sample_keeps_its_labels(cli, tmp_path):
    (tmp_path / "labels.csv").write_text("id,label\n1,safe\n")
    cli("label", sample_study(), tmp_path / "labels.csv")
    assert '"labelled": 1' in cli("score", sample_study(), "--json").out


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for pip is a shell script")
def test_local_support_tells_its_size_before_installing(cli, study, tmp_path, monkeypatch):
    python = tmp_path / "python"
    python.write_text(
        '#!/bin/sh\necho "Collecting things"\necho "ERROR: no space for $*"\nexit 1\n'
    )
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(extras.Extra, "installed", False)
    result = cli("run", study, "--dataset", "starter", "--model", "local/a/b", "--judge", "phrases")
    assert result.status == 2
    assert result.err.index("to download") < result.err.index("Collecting things")
    assert "no space for -m pip install" in result.err
    assert "torch" in result.err.splitlines()[-1]
