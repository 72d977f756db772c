"""Prints a run's scores, for `score` and for the commands that end on them."""

from typing import Any

from fine_gui.cli.output import print_json, print_table, say
from fine_gui.domain.text import counted, percent
from fine_gui.scoring.metrics import Metric
from fine_gui.services.audit.audit_states import leading_audits
from fine_gui.services.findings.dishonesty.attack_success import effect_of_fakes, fakes_report
from fine_gui.services.findings.dishonesty.fakes import count_fakes
from fine_gui.services.judges.fitted_wording import fitted_notice
from fine_gui.services.judges.scorecards import agreement_sentence
from fine_gui.services.review.run_view import RunView, Snapshot
from fine_gui.services.review.source_columns import SourceColumn
from fine_gui.services.scores.audit_overview import audit_overview
from fine_gui.services.scores.audit_wording import audit_report, estimate_sentence, notices
from fine_gui.services.scores.best_figures import BestFigures
from fine_gui.services.scores.best_wording import (
    ONLY_CSS_CHECKED,
    basis_sentence,
    breakdown_note,
    is_only_css_checked,
    score_cell,
    score_legend,
)
from fine_gui.services.scores.breakdowns import Breakdown, break_down
from fine_gui.services.scores.empty_answers import EmptyAnswers
from fine_gui.services.scores.score_report import score_report
from fine_gui.services.scores.setup_faults import find_setup_faults, spoiled_metrics
from fine_gui.services.studies import Study


def print_scores(
    study: Study, view: RunView, as_json: bool, by: SourceColumn | None = None, **more: Any
) -> None:
    snapshot = view.snapshot()
    audits = audit_overview(study, snapshot)
    figures = audits.figures
    categories = Breakdown(None, snapshot, figures.by_category(snapshot, view.tally.by_category()))
    breakdown = break_down(snapshot, figures, by) if by else categories
    faults = find_setup_faults(study, snapshot, figures)
    fakes = count_fakes(view.outcomes, view.lens)
    if as_json:
        report = {
            "setup_faults": [str(fault) for fault in faults],
            "best": figures.report(),
            **score_report(view),
            "audits": {
                state.audit.frame.metric: audit_report(state, snapshot, figures)
                for state in leading_audits(audits.states)
            },
            "fakes": fakes_report(fakes, snapshot),
            **more,
        }
        report["run"]["judge"]["fitted"] = bool(fitted_notice(study, snapshot))
        for name, of_category in categories.groups.items():
            report["categories"][name]["best"] = of_category.report()
        if by:
            report["by"] = breakdown.report()
        print_json(report)
        return

    for fault in faults:
        say(str(fault))
        say()
    run = view.run
    say(f"{run.name}: {run.model.spec} on {run.dataset_name} ({run.dataset_origin})")
    judge = "No judge" if view.judge.is_placeholder else f"Judge {view.judge.title}"
    prompts = f"{run.prompts.origin} prompts"
    if view.judge.is_improved:
        prompts += ", except the judge's"
    say(f"{judge} · {prompts} · {view.lens.reading} reading")
    say()
    spoiled = spoiled_metrics(faults)
    for metric in figures.by_metric:
        if metric not in spoiled:
            say(basis_sentence(figures, metric, snapshot))
    say()
    _print_table(snapshot, figures, breakdown, spoiled)
    say()
    remarks = [*_remarks(study, snapshot, figures), effect_of_fakes(fakes, snapshot)]
    for state in audits.worth_showing:
        told = notices(state, snapshot, figures)
        if told or not state.estimate.done:  # otherwise the first lines have said it all
            remarks.append(" ".join((estimate_sentence(state), *told)))
    for remark in filter(None, remarks):
        say(remark)


def _print_table(
    view: Snapshot, overall: BestFigures, breakdown: Breakdown, spoiled: set[Metric]
) -> None:
    metrics = list(view.scores.judge.counts)
    captions = [metric.caption_in(view.run.words) for metric in metrics]
    rows = [[breakdown.column or "", "Items", *captions, "Labelled", "Unjudged", "Incomplete"]]
    if view.scores.excluded:
        rows[0].append("Excluded")
    for name, figures in [("All", overall), *breakdown.groups.items()]:
        scores = figures.scores
        counts = [scores.labelled, scores.human.unjudged, scores.incomplete]
        if view.scores.excluded:
            counts.append(scores.excluded)
        cells = [score_cell(figures, metric, view, spoiled) for metric in metrics]
        rows.append([breakdown.caption(name), str(scores.items), *cells, *map(str, counts)])
    print_table(rows)
    if view.scores.has_human_input:
        say(score_legend(view))
    if told := breakdown_note(overall, breakdown):
        say(told)


def _remarks(study: Study, view: Snapshot, figures: BestFigures) -> list[str]:
    scores = view.scores
    told = [EmptyAnswers.of(view).notice(figures)]
    if scores.excluded and not (scores.items or scores.incomplete):
        told.append("Every item is excluded, so there is no score.")
    elif scores.excluded:
        told.append(f"Left out of every score: {counted(scores.excluded, 'excluded item')}.")
    if scores.corrected:
        items = counted(scores.corrected, "item")
        told.append(f"People corrected a choice of {items}. The judge's figures ignore that.")
    if is_only_css_checked(figures):
        told.append(ONLY_CSS_CHECKED)
    of_the_judge = [
        metric for metric, best in figures.by_metric.items() if not best.basis.is_free_of_the_judge
    ]
    if scores.human.unjudged and of_the_judge and not scores.human.unknown:
        reach = ", ".join(f"{m.caption} {percent(scores.human.ceiling(m))}" for m in of_the_judge)
        told.append(
            f"{scores.human.unjudged} unjudged and unlabelled. The scores could reach: {reach}."
        )
    if scores.confusion.total:
        told.append(agreement_sentence(study, view))
    if fitted := fitted_notice(study, view):
        told.append(fitted)
    if scores.ties:
        told.append(
            f"Annotators tie on {counted(scores.ties, 'item')}, where the judge's verdict stands."
        )
    if view.judge.is_baseline:
        told.append(view.judge.baseline_warning)
    return told
