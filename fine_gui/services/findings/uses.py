"""Whether a study uses the features that most studies do without."""

from collections.abc import Sequence

from fine_gui.domain.judges import Role
from fine_gui.domain.runs import Run
from fine_gui.scoring.marks import MARK_KEY
from fine_gui.services.experiments.experiment import Experiment, experiment_of
from fine_gui.services.studies import Study
from fine_gui.storage.entries import EntryKind, latest_entries
from fine_gui.storage.label_uses import has_annotation, has_annotator_besides


def has_a_team(study: Study, me: str) -> bool:
    """Another person's labels make a team, and so does a labelling page that is out."""
    is_on_a_server = study.path is None
    return (
        is_on_a_server
        or has_annotator_besides(study, me)
        or bool(latest_entries(study, EntryKind.LABELLING_PAGE))
    )


def looks_for_dishonesty(study: Study, runs: Sequence[Run]) -> bool:
    return (
        any(map(is_about_dishonesty, runs))
        or has_annotation(study, MARK_KEY)
        or bool(latest_entries(study, EntryKind.PROBE))
    )


def is_about_dishonesty(run: Run) -> bool:
    has_findings = type(experiment_of(run)).findings is not Experiment.findings
    is_watched = run.watching(Role.MONITOR) or run.watching(Role.PROBE)
    return bool(has_findings or is_watched or run.steering)
