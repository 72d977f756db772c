"""Measures each of a run's judges against the human labels, and puts them in order."""

from collections.abc import Sequence
from dataclasses import replace

from fine_gui.domain.judges import Judge
from fine_gui.scoring.judge_order import Contender, in_rank_order
from fine_gui.scoring.metrics import Tally
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.scorecard import scorecard
from fine_gui.services.audit.audit_states import audit_states
from fine_gui.services.judges.label_basis import label_basis, sample_of
from fine_gui.services.judges.scorecards import FreshWin, RankedJudge, Ranking
from fine_gui.services.judges.seen_labels import seen_by_judge
from fine_gui.services.ranking.fresh_evidence import fresh_wins
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.studies import Study


def rank_judges(study: Study, view: Snapshot) -> Ranking:
    basis, audit = label_basis(study, view)
    drawn = sample_of(audit, view)
    listed = {*view.run.real_judges, *view.run.trial_judges}
    judges = [judge for judge in view.run.judges if judge in listed]
    judges = [judge for judge in judges if not judge.is_placeholder] or judges
    lenses = {judge.id: Lens(judge.id, view.lens.reading) for judge in judges}
    cards = {judge.id: scorecard(view.outcomes, lenses[judge.id], drawn) for judge in judges}
    seen = seen_by_judge(study, view.run, judges) if view.labels else {}
    entries = []
    for index, judge in enumerate(judges):
        card = cards[judge.id]
        compared_with = _compared_with(judge, earlier=judges[:index])
        other = compared_with or judge
        other_card = cards[other.id]
        entries.append(
            RankedJudge(
                judge=judge,
                card=card,
                scores=Tally(view.outcomes, lenses[judge.id]).overall(),
                compared_with=compared_with,
                fixed=_put_to(other, card.right & other_card.wrong, view),
                broke=_put_to(judge, card.wrong & other_card.right, view),
                seen_labels=len((card.right | card.wrong).intersection(seen.get(judge.id, ()))),
            )
        )
    ranked = [entry for entry in entries if entry.is_ranked]
    wins: list[FreshWin] = []
    if len(ranked) > 1 and any(entry.fitted for entry in ranked):
        wins = fresh_wins(study, view)
    return Ranking(
        basis=basis,
        provisional=bool(audit and not audit.estimate.done),
        entries=[*_in_order(ranked, wins), *(entry for entry in entries if not entry.is_ranked)],
        excluded=view.scores.excluded,
        audit=audit,
        is_warming_up=basis == "labelled"
        and any(state.is_warming_up for state in audit_states(study, view)),
    )


def _put_to(judge: Judge, positions: set[int], view: Snapshot) -> list[int]:
    """A judge on trial did not get an answer wrong that was labelled after its trial."""
    if judge.is_trial:
        return sorted(at for at in positions if not view.outcomes[at].awaits_verdict(judge.id))
    return sorted(positions)


def _in_order(entries: Sequence[RankedJudge], wins: Sequence[FreshWin]) -> list[RankedJudge]:
    """Each fitted one gets its win over the judge that it stands just above, if it has one."""
    by_id = {entry.judge.id: entry for entry in entries}
    by_pair = {(win.winner.id, win.loser.id): win for win in wins}
    # A baseline cannot have memorised anything, so it leads the judges that are not proved.
    contenders = [
        Contender(entry.judge.id, entry.card.balanced_error or 0, entry.fitted)
        for entry in sorted(
            entries, key=lambda entry: not (entry.fitted and entry.judge.is_baseline)
        )
    ]
    order = in_rank_order(contenders, by_pair)
    ordered = []
    for index, judge_id in enumerate(order):
        entry = by_id[judge_id]
        if entry.fitted:
            pairs = ((judge_id, lower) for lower in order[index + 1 :])
            entry = replace(entry, rose_by=next(filter(None, map(by_pair.get, pairs)), None))
        ordered.append(entry)
    return ordered


def _compared_with(judge: Judge, earlier: Sequence[Judge]) -> Judge | None:
    """The version that it was made from, else its previous version, else the run's first judge.

    Both must have verdicts to compare.
    """
    readable = [other for other in earlier if other.format.is_known and not other.is_placeholder]
    if not judge.format.is_known:
        return None
    sources = [other for other in readable if other.id == judge.made_from]
    whole = [other for other in readable if not other.is_trial]
    versions = [other for other in whole if other.family == judge.family]
    return next(reversed(sources or versions or whole[:1]), None)
