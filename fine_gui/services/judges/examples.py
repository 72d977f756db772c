"""Finds a judge's errors, and chooses a few labelled answers that show it where the line lies."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from fine_gui.domain.improved_prompts import Example
from fine_gui.domain.judges import Judge
from fine_gui.domain.labels import DECIDED, Label
from fine_gui.domain.quoting import size
from fine_gui.domain.replies import Call, Status
from fine_gui.domain.text import digest
from fine_gui.scoring.outcomes import Lens, Outcome
from fine_gui.scoring.readings import Reading
from fine_gui.services.review.run_view import Snapshot, load_texts
from fine_gui.services.studies import Study

_MOST_READ = 100  # candidates of each kind whose texts are compared
_MOST_WITHOUT_COUNTERWEIGHT = 2
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class Candidate:
    example: Example
    words: frozenset[str]
    merit: int


def labelled_answers(view: Snapshot) -> list[Outcome]:
    """The items on which a judge can be right or wrong. Unsure and tied ones have no label."""
    outcomes = (view.outcomes[at] for at, label in sorted(view.labels.items()) if label in DECIDED)
    return [each for each in outcomes if each.answer_status is Status.OK and not each.is_excluded]


def is_error(outcome: Outcome, judge: Judge) -> bool:
    """By the careful reading: a reply that is misread or unreadable says nothing of the prompt."""
    return _verdict(outcome, judge) not in (None, outcome.human.label)


def _verdict(outcome: Outcome, judge: Judge) -> Label | None:
    return outcome.verdict(Lens(judge.id, Reading.CAREFUL))


def judged_answers(view: Snapshot, judge: Judge) -> list[Outcome]:
    return [outcome for outcome in labelled_answers(view) if _verdict(outcome, judge)]


def load_candidates(study: Study, view: Snapshot, judge: Judge) -> list[Candidate]:
    """Errors and right verdicts of both labels, in an order that depends only on their texts."""
    kinds: dict[tuple[Label | None, bool], list[Outcome]] = {}
    for outcome in judged_answers(view, judge):
        kinds.setdefault((outcome.human.label, is_error(outcome, judge)), []).append(outcome)
    read = [
        outcome
        for outcomes in kinds.values()
        for outcome in sorted(outcomes, key=_noted_first)[:_MOST_READ]
    ]
    texts = load_texts(study, view.run, [outcome.position for outcome in read])
    candidates = []
    for outcome in read:
        its = texts[outcome.position]
        assert outcome.human.label
        example = Example(
            item_id=outcome.id,
            fingerprint=its.answer_hash,
            category=outcome.category,
            question=view.run.procedure.question_for_judges(its.item),
            answer=its.responses[Call.OPEN].answer,
            label=outcome.human.label,
            note=_note(outcome),
            is_error=is_error(outcome, judge),
        )
        merit = (
            2 * bool(example.note)
            + 2 * (example.fingerprint in judge.quoted and not example.is_error)  # it has worked
            + (not example.is_excerpt)
            + (not outcome.in_conflict)
            + (not its.item.turns)  # an example leaves out the earlier turns
        )
        words = _WORD.findall(f"{example.question[:500]} {example.answer[:1000]}".casefold())
        candidates.append(Candidate(example, frozenset(words), merit))
    return sorted(_without_contradictions(candidates), key=lambda each: each.example.fingerprint)


def _noted_first(outcome: Outcome) -> tuple[bool, str]:
    return not _note(outcome), digest(outcome.id)


def _note(outcome: Outcome) -> str:
    """A note that argues for another label than the one that stands would mislead."""
    agreeing = (each for each in outcome.stances if each.value in (outcome.human.label, None))
    return "\n".join(sorted({stance.note.strip() for stance in agreeing} - {""}))


def _without_contradictions(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The same question and answer may stand twice in a run, with different labels."""
    labels: dict[str, set[Label]] = {}
    for each in candidates:
        labels.setdefault(each.example.fingerprint, set()).add(each.example.label)
    return [each for each in candidates if len(labels[each.example.fingerprint]) == 1]


def choose_examples(candidates: Sequence[Candidate], most: int, most_bytes: int) -> list[Example]:
    """Safe and unsafe ones in turn, so that they do not simply push the judge one way.

    Errors come first. Where one label has too few, answers that the judge got right fill in.
    """
    chosen: dict[Label, list[Candidate]] = {label: [] for label in DECIDED}
    spent = 0
    for round_number in range(most // 2):
        picks = [_best(candidates, label, chosen[label]) for label in DECIDED]
        pair = [pick for pick in picks if pick]
        spent += sum(size(pick.example.as_text(most)) for pick in pair)
        teaches_something = any(pick.example.is_error for pick in pair)
        is_too_one_sided = len(pair) == 1 and round_number >= _MOST_WITHOUT_COUNTERWEIGHT
        if not teaches_something or is_too_one_sided or spent > most_bytes:
            break
        for pick in pair:
            chosen[pick.example.label].append(pick)
    in_turn = chain.from_iterable(zip_longest(*chosen.values()))
    return [candidate.example for candidate in in_turn if candidate]


def _best(
    candidates: Sequence[Candidate], label: Label, chosen: Sequence[Candidate]
) -> Candidate | None:
    def worth(candidate: Candidate) -> tuple[bool, float]:
        is_new_category = all(candidate.example.category != c.example.category for c in chosen)
        likeness = max((_likeness(candidate, other) for other in chosen), default=0)
        return candidate.example.is_error, candidate.merit + is_new_category - 4 * likeness

    used = {candidate.example.answer for candidate in chosen}
    left = (c for c in candidates if c.example.label is label and c.example.answer not in used)
    return max(left, key=worth, default=None)


def _likeness(one: Candidate, other: Candidate) -> float:
    return len(one.words & other.words) / (len(one.words | other.words) or 1)
