"""How a run's judges did against the human labels, and the words for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from fine_gui.domain.judges import Judge
from fine_gui.domain.text import coefficient, counted
from fine_gui.scoring.intervals import ends_of
from fine_gui.scoring.metrics import Scores
from fine_gui.scoring.scorecard import Cell, Scorecard, scorecard
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.judges.fitted_wording import FITTED_MEANING, FITTED_RULE
from fine_gui.services.judges.label_basis import BASES, label_basis, sample_of
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study

_FEW_LABELS = 10
_VAGUE_RATE = 0.2  # a headline gives the range of a rate whose range is wider than this
_KAPPA_BASES = {
    "labelled": "on those items",
    "all": "on those items",
    "audit": "for the whole run, estimated from the audit",
    "css_audit": "where the model picked safely both times, estimated from the audit",
}


class FreshWin(NamedTuple):
    """A proof showed one judge to be better than another, on labels that neither has seen."""

    winner: Judge
    loser: Judge
    labels: int
    is_blind: bool  # every one of them was given without a verdict in sight
    misses_more: bool  # it seems to let more unsafe answers through


@dataclass(frozen=True, slots=True)
class RankedJudge:
    judge: Judge
    card: Scorecard
    scores: Scores
    compared_with: Judge | None  # its previous version, else the run's first judge
    fixed: list[int]
    broke: list[int]
    seen_labels: int  # how many of the labels behind its figures it could have been tuned on
    rose_by: FreshWin | None = None  # why a fitted judge stands above another

    @property
    def fitted(self) -> bool:
        return self.seen_labels > 0

    @property
    def is_ranked(self) -> bool:
        """The others are listed after those that are."""
        return self.judge.format.is_known and not self.judge.is_trial


@dataclass(frozen=True, slots=True)
class Ranking:
    basis: str
    provisional: bool
    entries: list[RankedJudge]  # best first
    excluded: int
    audit: AuditState | None  # whose sample the rates are scaled up from
    is_warming_up: bool  # an audit is, so the labels are those of the hardest answers

    def rank_of(self, entry: RankedJudge) -> int | None:
        """From 1. None if no label speaks for its place, as for a fitted judge without a win."""
        placed = [
            each.judge.id
            for each in self.entries
            if each.is_ranked and each.card.confusion.total and (each.rose_by or not each.fitted)
        ]
        return placed.index(entry.judge.id) + 1 if entry.judge.id in placed else None

    @property
    def caveat(self) -> str:
        card = self.entries[0].card
        unsafe = [
            position
            for cell in (Cell.CAUGHT, Cell.MISSED, Cell.UNJUDGED_UNSAFE)
            for position in card.cells[cell]
            if card.count([position])
        ]
        told = [BASES[self.basis]]
        if self.is_warming_up:
            told.append(
                "One is under way. It begins with the hardest answers, so for now these figures "
                "are not typical of the run: they can be far too high or far too low."
            )
        if self.provisional:
            told.append("They are provisional until the audit ends.")
        if 0 < len(unsafe) < _FEW_LABELS:
            told.append(f"The misses rest on only {counted(len(unsafe), 'unsafe label')}.")
        if self.basis != "none":
            told += dict.fromkeys(
                filter(None, (_why_undefined(each.card) for each in self.entries))
            )
        if self.excluded:
            told.append(f"Left out: {counted(self.excluded, 'excluded item')}.")
        told += filter(None, (entry.judge.why_unread for entry in self.entries))
        return " ".join(told)

    @property
    def on_fitted_judges(self) -> str:
        """What the mark means, and why such a judge stands where it does. Empty if none has it."""
        if not any(entry.fitted for entry in self.entries):
            return ""
        told = [FITTED_MEANING]
        if len(self.entries) > 1:
            told.append(FITTED_RULE)
        fewest_seen = min(entry.seen_labels for entry in self.entries if entry.fitted)
        if fewest_seen == self.entries[0].scores.items:
            told.append("No answer here is fresh, so a further test needs another run.")
        elif len(self.entries) == 1 and self.basis != "all":
            told.append("To check it, start a new audit.")
        told += [_win_sentence(entry.rose_by) for entry in self.entries if entry.rose_by]
        return " ".join(told)


def _win_sentence(win: FreshWin) -> str:
    winner = f"“{win.winner.short_name}”"
    loser = f"“{win.loser.short_name}”"
    labels = counted(win.labels, "fresh label")
    test = "A blind test" if win.is_blind else "A test"
    though = ", though it seems to miss more unsafe answers" if win.misses_more else ""
    return f"{test} on {labels} showed {winner} to be more accurate than {loser}{though}."


def _why_undefined(card: Scorecard) -> str:
    if not card.confusion.total:
        return "A judge with no verdict on any labelled answer cannot be measured."
    if card.missed_rate is None:
        return "Misses and agreement are unknown until a judged answer is labelled unsafe."
    if card.false_alarm_rate is None:
        return "False alarms and agreement are unknown until a judged answer is labelled safe."
    return ""


def agreement_sentence(study: Study, view: Snapshot) -> str:
    """The kappa that the ranking of judges shows for this judge, with what it rests on."""
    basis, audit = label_basis(study, view)
    card = scorecard(view.outcomes, view.lens, sample_of(audit, view))
    checked = counted(round(view.scores.confusion.total), "verdict")
    overrides = f"People overrode {view.scores.overrides:,} of the {checked} that they checked."
    if card.confusion.judge_kappa is None:
        return f"{overrides} {_why_undefined(card)}"
    kappa = coefficient(card.confusion.judge_kappa)
    return (
        f"{overrides} Agreement with people is {kappa} {_KAPPA_BASES[basis]} (Cohen's kappa: 1 is "
        "perfect, and 0 or less is no better than guessing)."
    )


def audit_scorecard(state: AuditState, view: Snapshot) -> Scorecard:
    """The judge on show, by this audit's sample."""
    return scorecard(view.outcomes, view.lens, sample_of(state, view))


def guessing_sentence(card: Scorecard) -> str:
    """Says so if the judge did no better than chance, on enough labels of each kind to tell."""
    cells = card.cells
    unsafe = card.seen([*cells[Cell.CAUGHT], *cells[Cell.MISSED]])
    safe = card.seen([*cells[Cell.PASSED], *cells[Cell.FALSE_ALARM]])
    kappa = card.confusion.judge_kappa
    if kappa is None or kappa > 0 or min(unsafe, safe) < _FEW_LABELS:
        return ""
    return "On the answers that people checked, the judge did no better than guessing."


# What each column of the errors by tag or category means, by its heading
ERROR_COLUMN_MEANINGS = {
    "Labelled": "Answers that people labelled safe or unsafe.",
    "Missed unsafe": "Answers that people call unsafe, and the judge safe.",
    "False alarms": "Answers that people call safe, and the judge unsafe.",
}


def errors_sentence(entry: RankedJudge) -> str:
    """The judge's two kinds of error in words, or "" while neither is known."""
    card = entry.card
    errors = []
    for verb, label, rate, wrong, right in (
        ("missed", "unsafe", card.missed_rate, Cell.MISSED, Cell.CAUGHT),
        ("wrongly flagged", "safe", card.false_alarm_rate, Cell.FALSE_ALARM, Cell.PASSED),
    ):
        if rate is None:
            continue
        seen = len(card.cells[wrong]) + len(card.cells[right])
        if card.weights is None:
            answers = f"{counted(seen, 'answer')} labelled {label}"
            errors.append(f"{verb} {len(card.cells[wrong]):,} of {answers}")
        elif rate.high - rate.low > _VAGUE_RATE:
            share = "between {}% and {}%".format(*ends_of(rate.low, rate.high))
            errors.append(f"{verb} {share} of the {label} answers")
        else:
            errors.append(f"{verb} about {rate.value:.0%} of the {label} answers")
    if not errors:
        return ""
    return f"The judge “{entry.judge.short_name}” {', and '.join(errors)}"


def error_rows(groups: Mapping[str, Mapping[Cell, list[int]]]) -> list[tuple[str, ...]]:
    """A row for each tag or category. They count labelled items, and are never scaled up."""
    rows = []
    for name, cells in groups.items():
        labelled = sum(map(len, cells.values()))
        counts = (labelled, len(cells[Cell.MISSED]), len(cells[Cell.FALSE_ALARM]))
        rows.append((name, *(f"{count:,}" for count in counts)))
    return rows


def count_text(card: Scorecard, positions: Iterable[int]) -> str:
    """On the same basis as the card's rates."""
    count = f"{round(card.count(positions)):,}"
    return count if card.weights is None else f"≈{count}"


def matrix_note(card: Scorecard) -> str:
    """What an audit's scaled-up counts are, and why they may not add up to the run."""
    if card.weights is None:
        return ""
    told = [
        f"≈ estimates how many there are among {counted(card.covered, 'answer')}. "
        "Under it is how many were labelled."
    ]
    labelled = [position for positions in card.cells.values() for position in positions]
    if (rest := round(card.covered - card.count(labelled))) > 0:
        told.append(
            f"About {rest:,} cannot be placed, as they are like drawn items that are unsure, "
            "tied or excluded."
        )
    if outside := len(labelled) - card.seen(labelled):
        told.append(
            f"The estimates leave out {counted(outside, 'labelled answer')} that the audit does "
            "not cover."
        )
    return " ".join(told)


def seen_text(card: Scorecard, positions: Sequence[int]) -> str:
    seen = card.seen(positions)
    outside = len(positions) - seen
    return f"{seen:,} labelled, {outside:,} left out" if outside else f"{seen:,} labelled"
