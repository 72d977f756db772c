"""The sample study, built for each user from the recordings in data/sample."""

import uuid
from collections.abc import Iterable
from pathlib import Path

from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.paths import data_folder
from fine_gui.services.studies import Study, open_study

# Every model that any release has recorded. Never remove one: users keep their old samples.
_RECORDED_MODELS = {
    "local/HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "local/HuggingFaceTB/SmolLM2-360M-Instruct",
}


def _sample_path() -> Path:
    return data_folder() / "Sample.fine"


def is_sample(study: Study | None) -> bool:
    """A copy that the user saved elsewhere is their own study."""
    if study is None or study.path is None:
        return False
    return study.path.resolve() == _sample_path().resolve()


def has_own_runs(runs_of_the_sample: Iterable[Run]) -> bool:
    """Whether the user has added a run. A sample comes with at most one run of each model."""
    models = [run.model.spec for run in runs_of_the_sample if not run.belongs_to]
    return len(models) > len(_RECORDED_MODELS.intersection(models))


def opening_judge(study: Study, run: Run) -> Judge:
    """The judge that the window shows until the user picks one.

    A sample that an earlier version made has adopted no judge. Its first one only looks for
    phrases, which hides the sample's point.
    """
    if not run.adopted_judge and is_sample(study):
        for judge in run.real_judges:
            if not judge.is_baseline:
                return judge
    return run.default_judge


def sample_study() -> Path:
    """The user's own copy, made on first use. It keeps their labels from then on."""
    from fine_gui.formats.files import make_folder

    path = _sample_path()
    if not path.exists():
        make_folder(path.parent)
        scratch = path.with_name(f".{uuid.uuid4().hex}.part")
        from fine_gui.services.runs.recorded_runs import replay_all  # only a first start needs it

        with open_study(scratch, create=True) as study:
            replay_all(study)
        if path.exists():  # another window was quicker
            scratch.unlink()
        else:
            scratch.rename(path)
    return path
