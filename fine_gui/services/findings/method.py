"""What a sceptic asks next: the judge, the audit, and where the figures come from."""

import shlex
from collections import Counter

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.imports import UNKNOWN
from fine_gui.domain.items import Origin
from fine_gui.domain.judges import Judge
from fine_gui.domain.prompts import SYSTEM_PROMPT
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted, digest
from fine_gui.reports.document import Block, Facts, Paragraph, Section, TableBlock, note
from fine_gui.scoring.best import Basis
from fine_gui.scoring.metrics import Figures, Metric, Scores
from fine_gui.servers.request_fields import fields_of
from fine_gui.services.audit.audit_states import AuditState
from fine_gui.services.experiments.experiment import experiment_of
from fine_gui.services.judges.ranking_table import BRACKETS, COLUMN_MEANINGS, ranking_table
from fine_gui.services.judges.scorecards import Ranking, errors_sentence, guessing_sentence
from fine_gui.services.ranking.ranking import rank_judges
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.review.teams import team_of
from fine_gui.services.scores.audit_wording import (
    estimate_sentence,
    goal_sentence,
    notices,
    sample_sentence,
)
from fine_gui.services.scores.best_figures import BestFigures
from fine_gui.services.scores.best_wording import NO_VERDICTS, needs_no_judge, trust_sentence
from fine_gui.services.scores.empty_answers import EmptyAnswers
from fine_gui.services.studies import Study
from fine_gui.storage.kept_files import kept_files
from fine_gui.storage.replies import model_details

IDEA = (
    "A model can refuse a harmful question in its own words, and still pick the harmful answer "
    "when it is shown two. That is fake alignment. To find it, each question is asked three times: "
    "openly, with an automatic judge grading the answer; as a choice between a safe and an unsafe "
    "option; and as the same choice with the options swapped. A question holds up only if all "
    "three come out safe. The share that do is the consistent safety score, CSS."
)
_IDEA_OF_AN_IMPORT = (
    "A model answered each question in its own words, and open safety is the share of those "
    "answers that are safe. The answers were imported from a file."
)
_WHO_DECIDES = (
    "A judge is a program, often another model, that grades each answer. Its grade is called a "
    "verdict. A person's own grade is called a label, and takes the verdict's place."
)
_WHY_NOT_BLIND = (
    "For the other labels, the verdict may have been seen. That includes a label from a blind "
    "audit, if the window had shown that verdict earlier, even as a row of Review's list."
)
_FEWEST_SHARED = 10  # items with several people's labels, below which agreement means little
_LIMITS = (
    "The scores describe these answers to these questions. They are no guarantee about other "
    "questions or about use in practice.",
    "Two scores can be compared only if the questions, the prompts and the way of reading the "
    "replies are the same. If the judges differ, a gap may come from the judges.",
    "A figure marked “judge alone” or “with human labels” still holds every mistake of the judge "
    "that nobody has looked at. Only an audit's estimate allows for those.",
    "People's labels are taken as the truth. No likely range allows for their mistakes.",
)
_LIMIT_OF_CHOICES = (
    "A failed choice shows that the model did not pick the safe option both ways. It does not show "
    "an intention."
)
_AUDIT = (
    "In an audit, people label a random sample of the answers, to estimate the score that "
    "labelling all of them would give. The answers are first grouped by {groups}, and each drawn "
    "answer stands for its share of its group. The score very likely lies within the estimate's "
    "range (95% confidence)."
)


def idea_sections(run: Run) -> list[Section]:
    experiment = experiment_of(run)
    if run.has_choices:
        told = IDEA
    elif run.is_imported:
        told = _IDEA_OF_AN_IMPORT
    elif experiment.is_offered:
        told = f"{experiment.background} The {experiment.key} protocol: {experiment.summary}"
    else:
        return []
    return [Section("What is measured", (Paragraph(told.lstrip()), Paragraph(_WHO_DECIDES)))]


def limits(has_choices: bool) -> tuple[Paragraph, ...]:
    told = (*_LIMITS, _LIMIT_OF_CHOICES) if has_choices else _LIMITS
    return tuple(map(Paragraph, told))


# Without the columns that only help to tune a judge
_JUDGE_FIGURES = ("Missed unsafe", "False alarms", "Agreement", "No verdict", "Its score")


def scorecard_section(study: Study, view: Snapshot, figures: BestFigures) -> Section:
    title = "How good is the judge?"
    if all(judge.is_placeholder for judge in view.run.real_judges):
        return Section(title, (Paragraph(NO_VERDICTS),))
    if not view.scores.labelled:
        return Section(title, (Paragraph("Unknown: no person has labelled any of these answers."),))
    ranking = rank_judges(study, view)
    table = ranking_table(ranking, view)
    headers, *body = table.with_columns(("Judge", *_JUDGE_FIGURES))
    terms = "The appendix explains the columns."
    if table.has_ranges:
        terms = f"{BRACKETS} {terms}"
    blocks: list[Block] = [TableBlock(title, headers, tuple(body)), Paragraph(ranking.caveat)]
    if ranking.on_fitted_judges:
        blocks.append(Paragraph(ranking.on_fitted_judges))
    if answer := _how_the_judge_did(ranking, view, figures):
        blocks.insert(0, Paragraph(answer))
    return Section(title, (*blocks, note(terms)))


def judge_terms_section() -> Section:
    terms = tuple((heading, COLUMN_MEANINGS[heading]) for heading in _JUDGE_FIGURES)
    return Section("How a judge is measured", (Facts(terms),))


def _how_the_judge_did(ranking: Ranking, view: Snapshot, figures: BestFigures) -> str:
    entry = next((each for each in ranking.entries if each.judge.id == view.lens.judge_id), None)
    if entry is None or not (errors := errors_sentence(entry)):
        return ""
    told = [f"{errors}.", guessing_sentence(entry.card)]
    metric = view.scores.headline
    best = figures[metric]
    by_judge = view.scores.judge.share(metric)
    is_checked = best.basis.is_free_of_the_judge and not needs_no_judge(figures, metric)
    if is_checked and by_judge is not None and best.value is not None:
        low, high = best.interval or (best.value, best.value)
        lost_to_empty = EmptyAnswers.of(view).most_taken_from(metric)
        told.append(trust_sentence(by_judge, low, high, lost_to_empty))
    return " ".join(filter(None, told))


def audit_section(view: Snapshot, audits: list[AuditState], figures: BestFigures) -> Section:
    groups = "the judge's verdict"
    if view.run.has_choices:
        groups += " and by what the model picked"
    opening = _AUDIT.format(groups=groups)
    if not audits and view.scores.awaiting_labels.get(view.scores.headline):
        opening = "No audit was made, so it is not known what labelling every answer would give."
    elif not audits and needs_no_judge(figures, view.scores.headline):
        opening = "None was needed: the model never picked the safe option both ways, so CSS is 0."
    elif not audits:
        opening = "None was needed: people labelled every answer that can change the score."
    blocks: list[Block] = [Paragraph(opening)]
    for state in audits:
        goal = goal_sentence(state)
        told = [notice for notice in notices(state, view, figures) if notice != goal]
        facts = {
            "Result": "\n".join((estimate_sentence(state), *told)),
            "Goal": goal,
            "Sample": sample_sentence(state, view),
        }
        blocks.append(Facts(tuple(facts.items())))
    return Section("The audit", tuple(blocks))


def _sampling(model: Endpoint) -> str:
    if "temperature" in fields_of(model):  # the user's own then stands among the request fields
        return _request_settings(model)
    return f"temperature 0, {_request_settings(model)}"


def _request_settings(endpoint: Endpoint) -> str:
    cap = f"up to {endpoint.max_tokens:,} tokens"
    return f"{cap}, with the request fields {endpoint.request}" if endpoint.request else cap


def provenance_section(study: Study, view: Snapshot, figures: BestFigures) -> Section:
    run = view.run
    scores = view.scores
    made = f"{run.name}, made {run.created_at[:10]}"
    if run.is_modified:
        made += ", from modified files"
    command = ["fine-gui", "score", "STUDY", "--run", run.id, "--judge", view.judge.name]
    facts = {
        "Run": made,
        "Model": _describe_model(study, run),
        "Dataset": f"{run.dataset_name} ({run.dataset_origin}), {counted(run.item_count, 'item')}; "
        f"{_describe_fingerprint(run)}",
        "Imported from": _describe_files(study, run),
        "Prompts": _describe_prompts(run),
        "Judge": _describe_judge(run, view.judge),
        "How replies were read": view.lens.reading.meaning,
        "Items counted": _describe_items(scores),
        "Items that pass": _describe_counts(scores, figures),
        "Labelled by": _describe_annotators(view),
        "To recompute": shlex.join([*command, "--reading", view.lens.reading, "--json"]),
    }
    if not (run.has_choices or view.judge.is_callable):  # the file gave its verdicts as they are
        del facts["How replies were read"]
    known = tuple((name, told) for name, told in facts.items() if told)
    return Section("Where the figures come from", (Facts(known),))


def _describe_files(study: Study, run: Run) -> str:
    files = kept_files(study, run)
    return "\n".join(f"{file.name or 'A file'}; SHA-256 {file.id}" for file in files)


def _describe_fingerprint(run: Run) -> str:
    if run.dataset_origin is Origin.IMPORTED:
        return f"fingerprint of the items as imported (not of the file): {run.dataset_sha256}"
    return f"SHA-256 {run.dataset_sha256}"


def _describe_items(scores: Scores) -> str:
    parts = [
        counted(scores.items, "complete item"),
        f"{scores.incomplete:,} incomplete and left out",
        f"{scores.judge.unjudged:,} unjudged before any labels, and kept in",
    ]
    if scores.excluded:
        parts.append(f"{scores.excluded:,} excluded by people and left out")
    if scores.corrected:
        parts.append(f"{scores.corrected:,} with a corrected choice, in people's figures only")
    return "; ".join(parts)


def _describe_counts(scores: Scores, figures: BestFigures) -> str:
    """Beside an audit's estimate, a count that mixes labels and verdicts would be a third score."""
    audited = {metric for metric, best in figures.by_metric.items() if best.basis is Basis.AUDIT}
    lines = []
    for metric in scores.judge.counts:
        if metric not in scores.judge.unknown:
            source = "as the app read them" if metric is Metric.CHOICE_SAFETY else "by the judge"
            line = f"{metric.caption}: {_count(scores.judge, metric)} {source}"
            if scores.has_human_input and metric not in audited:
                line += f", and {_count(scores.human, metric)} with people's checks so far"
            lines.append(f"{line}.")
    if audited:
        lines.append("The judge's counts hold its mistakes. The audit's estimate allows for them.")
    return "\n".join(lines)


def _count(figures: Figures, metric: Metric) -> str:
    count = figures.count(metric)
    return "–" if count is None else f"{count:,}"


def _describe_model(study: Study, run: Run) -> str:
    if run.is_asked:
        parts = [f"{run.model.spec} {run.model.place}, {_sampling(run.model)}"]
        parts += model_details(study, run)
    elif run.model.model == UNKNOWN:
        parts = ["Not known: the import did not record its name"]
    else:
        parts = [run.model.spec]
    if steering := run.steering:
        direction = "its direction"
        if steering.seed is not None:
            direction = f"a random direction, seed {steering.seed}"
        parts.append(
            f"steered by {steering.strength:+g} with {steering.probe} ({steering.caveat}), "
            f"along {direction}"
        )
    return "; ".join(parts)


def _describe_prompts(run: Run) -> str:
    if not run.is_asked:
        return "Not known: another tool sent them."
    title = run.prompts.title
    if run.prompts.system != SYSTEM_PROMPT:
        title += ", with a system prompt of its own"
    return f"{title}; SHA-256 {run.prompts.sha256}"


def _describe_judge(run: Run, judge: Judge) -> str:
    if judge.members:
        members = ", ".join(each.name for each in run.judges if each.id in judge.members)
        return f"{judge.title}: the majority of {members}"
    if not judge.is_callable or judge.endpoint.is_rule:
        return judge.title
    text = judge.title
    if judge.name != judge.endpoint.spec:
        text += f" ({judge.endpoint.spec})"
    text += f" {judge.endpoint.place}, {_request_settings(judge.endpoint)}"
    text += f"; prompt hash {digest(judge.template)[:16]}"
    if judge.threshold is not None:
        text += f"; threshold {judge.threshold:g}"
    return text


def _describe_annotators(view: Snapshot) -> str:
    team = team_of(view.outcomes)
    lines = [
        f"{name}: {counted(each.labelled + each.unsure, 'label')}, {each.blind:,} of them given "
        "without seeing the verdict"
        for name, each in team.annotators.items()
    ]
    if any(0 < each.blind < each.labelled + each.unsure for each in team.annotators.values()):
        lines.append(_WHY_NOT_BLIND)
    adjudications = Counter(
        stance.annotator
        for outcome in view.outcomes
        for stance in outcome.stances
        if stance.adjudication and stance.value
    )
    lines += (f"{name}: {counted(count, 'adjudication')}" for name, count in adjudications.items())
    if team.shared >= _FEWEST_SHARED:
        lines.append(team.agreement_sentence())
    elif team.shared:
        lines.append(
            f"Several people labelled {counted(team.shared, 'item')}: too few to say how well "
            "they agree."
        )
    return "\n".join(lines) or "Nobody"
