"""Merges another copy of a study into this one, and says what that changed."""

from fine_gui.domain.corrections import EXCLUDED, TAGS, excludes
from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted
from fine_gui.services.audit.reopening import finished_audits, reopening_sentence
from fine_gui.services.audit.replacing import replaced_too_late
from fine_gui.services.studies import RunLists, Study, default_annotator, run_lists
from fine_gui.services.tasks import Task
from fine_gui.services.transfer.label_files.settling import settle_returned_labels
from fine_gui.storage.audits import count_audits
from fine_gui.storage.contents import standing_corrections, standing_labels
from fine_gui.storage.damage import require_whole
from fine_gui.storage.merge import merge_into
from fine_gui.storage.run_changes import answers_in

_Corrections = dict[tuple[str, str, bool, str], str]
_COUNTED_IN_A_MERGE = ("runs", "responses", "judges", "verdicts", "labels", "audits")
_CORRECTIONS_IN_A_MERGE = {  # the noun for each count
    "corrected_choices": "corrected choice",
    "exclusions": "exclusion",
    "put_back": "put-back item",
    "tag_lists": "tag list",
}


def merge(study: Study, other: Study, task: Task) -> dict[str, int]:
    """Add what the other study has, and count what was added. The other study is only read."""
    if study.path and other.path and study.path.samefile(other.path):
        raise FineError(f"{other.location} is the study itself.")
    require_whole(other, lambda share: task.report(f"Checking {other.name}", share))
    require_whole(study, lambda share: task.report(f"Checking {study.name}", share))
    before = standing_labels(study)
    runs_before = run_lists(study)
    corrections_before = standing_corrections(study)
    finished_before = finished_audits(study, runs_before.kept)
    audits_before = count_audits(study)
    too_late = {*replaced_too_late(study, other), *replaced_too_late(other, study)}
    added = merge_into(study, other, task.report, too_late)
    settle_returned_labels(study, default_annotator())
    added["audits"] = count_audits(study) - audits_before
    after = standing_labels(study)
    added["labels"] = len(after.keys() - before.keys())
    added["changed_labels"] = sum(1 for key, value in before.items() if after.get(key) != value)
    reported = (*_COUNTED_IN_A_MERGE, "changed_labels", "label_events", "differing")
    runs_after = run_lists(study)
    new_labels = after.keys() - before.keys()
    in_removed_runs = answers_in(
        study, runs_after.removed, {answer_id for answer_id, *_ in new_labels}
    )
    runs_to_check = [*runs_after.kept, *runs_after.removed] if finished_before else []
    return {
        **{name: added[name] for name in reported},
        **_changes_to_runs(runs_before, runs_after),
        "labels_in_removed_runs": sum(key[0] in in_removed_runs for key in new_labels),
        **_changes_to_corrections(corrections_before, standing_corrections(study)),
        "reopened_audits": len(finished_before - finished_audits(study, runs_to_check)),
    }


def _changes_to_corrections(before: _Corrections, after: _Corrections) -> dict[str, int]:
    counts = dict.fromkeys(_CORRECTIONS_IN_A_MERGE, 0)
    for (*_, key), value in after.items() - before.items():
        if key == EXCLUDED:
            counts["exclusions" if excludes(value) else "put_back"] += 1
        else:
            counts["tag_lists" if key == TAGS else "corrected_choices"] += 1
    return {**counts, "withdrawn_corrections": len(before.keys() - after.keys())}


def _changes_to_runs(before: RunLists, after: RunLists) -> dict[str, int]:
    """A run that comes in removed counts as added, and as removed."""
    names_before = {run.id: run.name for run in before.kept}
    removed_before = {run.id for run in before.removed}
    return {
        "removed_runs": sum(run.id not in removed_before for run in after.removed),
        "restored_runs": sum(run.id in removed_before for run in after.kept),
        "renamed_runs": sum(names_before.get(run.id, run.name) != run.name for run in after.kept),
    }


def merge_sentence(added: dict[str, int]) -> str:
    additions = [
        counted(added[name], name.removesuffix("s")) for name in _COUNTED_IN_A_MERGE if added[name]
    ]
    parts = []
    if additions:
        parts.append(f"Added {', '.join(additions)}.")
    if added["changed_labels"]:
        parts.append(f"Changed or removed {counted(added['changed_labels'], 'label')}.")
    corrections = [
        counted(added[name], noun) for name, noun in _CORRECTIONS_IN_A_MERGE.items() if added[name]
    ]
    if corrections:
        parts.append(f"Took in {', '.join(corrections)}.")
    if withdrawn := added["withdrawn_corrections"]:
        parts.append(f"Withdrew {counted(withdrawn, 'correction')}, as in the other copy.")
    is_told = added["labels"] or added["changed_labels"] or corrections or withdrawn
    if added["label_events"] and not is_told:
        parts.append("No label changed, but notes, marks or history came in.")
    for verb in ("removed", "restored", "renamed"):
        if runs := added[f"{verb}_runs"]:
            parts.append(f"{verb.capitalize()} {counted(runs, 'run')}, as in the other copy.")
    if added["labels_in_removed_runs"]:
        labels = counted(added["labels_in_removed_runs"], "label")
        parts.append(f"Not counted until a removed run is restored: {labels}.")
    if added["reopened_audits"]:
        parts.append(reopening_sentence(added["reopened_audits"]))
    sentence = " ".join(parts) or "The other copy has no new runs or labels."
    if added["differing"]:
        sentence += (
            f" Both copies made {counted(added['differing'], 'call')} with different replies. The "
            "replies in this study still count. The other copy's open answers are in a run named "
            "“differing answers”, and its other replies are shown with the item's exact prompts."
        )
    return sentence
