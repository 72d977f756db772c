"""Works out what people's labels and annotations make of an item's outcome."""

from collections.abc import Sequence

from fine_gui.domain.annotations import NO_ANNOTATIONS, Annotations
from fine_gui.domain.imports import ImportedLabel
from fine_gui.domain.label_resolving import Vote, last_ruling, resolve
from fine_gui.domain.labels import LabelEvent
from fine_gui.scoring.annotation_kinds import ANNOTATION_KINDS, AnnotationKind
from fine_gui.scoring.outcomes import Outcome


def resolve_annotations(votes: Sequence[Vote]) -> Annotations:
    """The team's value of each kind that this version knows."""
    keys = {key for vote in votes for key in vote.annotations if key in ANNOTATION_KINDS}
    if not keys:
        return NO_ANNOTATIONS
    return Annotations({key: _team_value(ANNOTATION_KINDS[key], votes) for key in keys})


def _team_value(kind: AnnotationKind, votes: Sequence[Vote]) -> str:
    if kind.can_be_overruled and (ruling := last_ruling(votes, kind.key)):
        return ruling.annotations[kind.key]
    values = [vote.annotations[kind.key] for vote in votes if kind.key in vote.annotations]
    return kind.resolve(values) if values else ""


def team_value_after(others: Sequence[Vote], key: str, value: str, is_ruling: bool) -> str:
    """The team's value of one kind, once one more person has given this one, or "" for none."""
    kind = ANNOTATION_KINDS[key]
    if value and is_ruling and kind.can_be_overruled:
        return value
    vote = ImportedLabel("", None, annotations=Annotations({key: value}))
    return _team_value(kind, [*others, vote])


def with_stances(outcome: Outcome, stances: tuple[LabelEvent, ...]) -> Outcome:
    """The outcome under these stances, in place of any that it had."""
    as_loaded = outcome.before_annotations or outcome
    annotations = resolve_annotations(stances)
    labelled = as_loaded._replace(stances=stances, human=resolve(stances), annotations=annotations)
    annotated = labelled
    for key, value in annotations.items():
        annotated = ANNOTATION_KINDS[key].apply(annotated, value)
    if annotated is labelled:
        return labelled
    return annotated._replace(before_annotations=labelled)


def seen_by(outcome: Outcome, annotator: str) -> Outcome:
    """The item without anyone else's labels, rulings and notes."""
    own = tuple(stance for stance in outcome.stances if stance.annotator == annotator)
    return outcome if own == outcome.stances else with_stances(outcome, own)
