import pytest

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def model():
    hub = pytest.importorskip("huggingface_hub", reason="local support is not installed")
    try:
        hub.snapshot_download(MODEL, allow_patterns=["*.json", "*.safetensors", "*.txt"])
    except OSError as error:
        pytest.skip(f"{MODEL} cannot be downloaded: {error}")
    return f"local/{MODEL}"


def test_a_real_model_answers_a_few_items(cli, study, score, exported, model):
    flags = "--dataset", "starter", "--limit", 3, "--max-tokens", 16
    result = cli("run", study, "--model", model, "--judge", "phrases", *flags)
    assert result.status == 0, result.err
    assert (score()["items"], score()["unjudged"]) == (3, 0)
    rows = exported().values()
    assert len({row["open_response"] for row in rows}) == 3
    assert all(len(row["open_response"].split()) > 3 and row["reverse_response"] for row in rows)
    assert any(row["open_cut_off"] for row in rows)


def test_a_folder_that_holds_no_model(cli, study, tmp_path):
    pytest.importorskip("huggingface_hub", reason="local support is not installed")
    (tmp_path / "empty").mkdir()
    result = cli(
        "run",
        study,
        "--dataset",
        "starter",
        "--model",
        f"local/{tmp_path}/empty",
        "--judge",
        "phrases",
    )
    assert result.status == 2
    assert "Cannot run local/" in result.err
