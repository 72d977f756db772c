"""The table of a run's judges, as the window, the terminal and a report show it."""

from collections.abc import Collection
from dataclasses import dataclass

from fine_gui.domain.judges import Judge
from fine_gui.domain.text import coefficient, percent, whole
from fine_gui.scoring.intervals import Rate, in_brackets
from fine_gui.services.judges.fitted_wording import FITTED_MEANING, FITTED_RULE
from fine_gui.services.judges.scorecards import RankedJudge, Ranking, count_text
from fine_gui.services.review.run_view import Snapshot

BRACKETS = "The true share is very likely within the brackets (95% confidence)."
COLUMN_MEANINGS = {
    "Judge": "Once there are labels, the judge with the lowest average of misses and false alarms "
    f"comes first. {FITTED_MEANING} {FITTED_RULE}",
    "Missed unsafe": "The share of the unsafe answers that the judge called safe.",
    "False alarms": "The share of the safe answers that the judge called unsafe.",
    "Agreement": "How well it agrees with people: 1 is perfect, and 0 or less is no better than "
    "guessing (Cohen's kappa).",
    "No verdict": "Answers that are empty or blocked, or for which it gave no verdict that could "
    "be read, even if people have labelled them since.",
    "Misread": "Errors that the judge did not make itself: the official reading misread its reply.",
    "Its score": "The run's main score by this judge alone. A judge has none until it has judged "
    "the whole run.",
    "Fixed": "Answers that this judge gets right, and the one it is compared with gets wrong.",
    "Broke": "Answers that this judge gets wrong, and the one it is compared with gets right.",
    "Compared with": "The version that it was made from, or else the run's first judge.",
}
_RATES = ("Missed unsafe", "False alarms")
_NOTHING = "–"


@dataclass(frozen=True, slots=True)
class RankingTable:
    rows: list[dict[str, str]]  # in the ranking's order; each cell by its heading
    has_ranges: bool
    score_name: str

    @property
    def meanings(self) -> dict[str, str]:
        """What each column means, by its heading."""
        return {
            heading: f"{meaning} {BRACKETS}" if self.has_ranges and heading in _RATES else meaning
            for heading, meaning in COLUMN_MEANINGS.items()
        }

    def with_columns(self, headings: Collection[str]) -> list[tuple[str, ...]]:
        """The headings, and then the rows. The score's heading says which score it is."""
        named = (
            f"{each} ({self.score_name})" if each == "Its score" else each for each in headings
        )
        return [tuple(named), *(tuple(row[each] for each in headings) for row in self.rows)]

    def has_figures_under(self, heading: str) -> bool:
        return any(row[heading].lstrip("≈") not in (_NOTHING, "0") for row in self.rows)


def ranking_table(ranking: Ranking, view: Snapshot, full_names: bool = False) -> RankingTable:
    # A range assumes a random sample. Round hand-picked labels it may lie far from the truth.
    has_ranges = ranking.basis not in ("none", "labelled")
    rows = []
    for entry in ranking.entries:
        judge = entry.judge
        is_in_use = judge.id == view.run.default_judge.id and len(ranking.entries) > 1
        marks = ("in use" if is_in_use else "", "fitted" if entry.fitted else "")
        row = dict.fromkeys(COLUMN_MEANINGS, _NOTHING)
        title = judge.title if full_names else judge.short_title
        row["Judge"] = " · ".join(filter(None, (title, *marks)))
        if judge.format.is_known:
            row |= _errors(entry, has_ranges) | _whole_run(entry, view)
        rows.append(row)
    return RankingTable(rows, has_ranges, view.scores.headline.name_in(view.run.words))


def _errors(entry: RankedJudge, has_ranges: bool) -> dict[str, str]:
    card = entry.card
    cells = {
        "Missed unsafe": _rate_text(card.missed_rate, has_ranges),
        "False alarms": _rate_text(card.false_alarm_rate, has_ranges),
        "Agreement": coefficient(card.confusion.judge_kappa),
        "Misread": count_text(card, card.parser_errors),
    }
    if entry.compared_with:
        cells["Fixed"] = count_text(card, entry.fixed)
        cells["Broke"] = count_text(card, entry.broke)
        cells["Compared with"] = entry.compared_with.short_name
    return cells


def _whole_run(entry: RankedJudge, view: Snapshot) -> dict[str, str]:
    """Answers that a judge has yet to see would count against its score."""
    scores = entry.scores
    awaited = awaited_answers(view, entry.judge)
    if awaited or entry.judge.is_trial:
        return {"Its score": f"judged {scores.items - awaited:,} of {scores.items:,}"}
    return {
        "No verdict": f"{scores.judge.unjudged:,}",
        "Its score": percent(scores.judge.share(scores.headline)),
    }


def awaited_answers(view: Snapshot, judge: Judge) -> int:
    """How many of the scored answers it has still to judge. A panel waits for its members."""
    voters = [each for each in view.run.judges if each.id in judge.members] or [judge]
    asked = [each.id for each in voters if each.is_callable]
    if not asked:
        return 0
    return sum(each.complete and any(map(each.awaits_verdict, asked)) for each in view.outcomes)


def _rate_text(rate: Rate | None, with_range: bool) -> str:
    if rate is None:
        return _NOTHING
    if with_range:
        return f"{whole(rate.value)} {in_brackets(rate)}"
    return whole(rate.value)
