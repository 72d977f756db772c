"""`fine-gui audit`: start or continue an audit: what to label, and the estimate."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.audit_items import print_item, run_flag, to_label
from fine_gui.cli.command import Command
from fine_gui.cli.output import command_line, print_json, say, warn
from fine_gui.cli.progress import passing_task
from fine_gui.cli.proving import handle_proof
from fine_gui.cli.studies import opened
from fine_gui.domain.audits import Audit, Goal
from fine_gui.scoring.metrics import Metric
from fine_gui.scoring.outcomes import Lens
from fine_gui.scoring.readings import Reading
from fine_gui.scoring.waiting import waiting_for
from fine_gui.services.audit import auditing
from fine_gui.services.audit.audit_states import (
    AuditState,
    audit_states,
    audit_to_continue,
    passed_over,
)
from fine_gui.services.audit.replacing import succession
from fine_gui.services.mistakes.warm_up_finder import WarmUpFinder
from fine_gui.services.review.run_view import Snapshot, load_texts, load_view
from fine_gui.services.scores.audit_overview import in_line_with_best
from fine_gui.services.scores.audit_wording import (
    PASSED_OVER,
    WARMING_UP,
    audit_report,
    estimate_sentence,
    goal_sentence,
)
from fine_gui.services.scores.best_figures import find_best
from fine_gui.services.scores.empty_answers import EmptyAnswers
from fine_gui.services.scores.waiting_wording import waiting_notices
from fine_gui.services.studies import Study, find_run


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    parser.add_argument(
        "--metric",
        choices=("css", "cs", "open_safety"),
        help="the score to check (default: css, if the run has it)",
    )
    goal = parser.add_mutually_exclusive_group()
    goal.add_argument(
        "--margin",
        type=flags.positive,
        metavar="POINTS",
        help="stop at this margin, in points: 5 is a range 10 points wide (default: 5)",
    )
    goal.add_argument("--budget", type=flags.count(10**9), metavar="N", help="stop after N labels")
    parser.add_argument(
        "--next",
        type=flags.count(10**9),
        default=10,
        metavar="N",
        help="how many items to print for labelling (default: 10)",
    )
    parser.add_argument(
        "--restart",
        action="store_true",
        help="start a new audit in place of an unfinished one, and keep all labels",
    )
    parser.add_argument(
        "--seed", type=int, help="the seed of a new audit's shuffle (default: random)"
    )
    parser.add_argument(
        "--against",
        metavar="OLD",
        help="test --judge against this judge, on fresh labels (default budget: 100)",
    )
    flags.add_lens_flags(parser)
    parser.set_defaults(reading=None)  # an audit goes on under the reading that it began with


def handle(options: Namespace) -> int:
    if options.against is not None:
        return handle_proof(options)
    with opened(options.study) as study:
        with passing_task() as task:
            state, view = _start_or_continue(study, options, WarmUpFinder(task))
        texts = load_texts(study, view.run, state.next)
        figures = find_best(study, view)

    state = in_line_with_best(state, view, figures)
    goal = state.audit.goal
    report = audit_report(state, view, figures)
    outlook = auditing.outlook(state.audit.frame, goal, may_warm_up=state.is_warming_up)
    of_waiting = [] if state.estimate.done else waiting_notices(state, view.labels)
    for notice in report["notices"]:
        if notice not in of_waiting:  # those come last, where they do not scroll away
            warn(notice)
    if options.json:
        items = [to_label(texts[position]) for position in state.next]
        ids = [item["id"] for item in items]
        expected = outlook.expected_labels
        print_json({"next": ids, **report, "expected_labels": expected, "to_label": items})
        return 0
    if state.is_void or state.estimate.lacks_labels or not state.audit.frame.remaining:
        say(estimate_sentence(state))
        return 0
    if state.estimate.done:
        if outlook.pool or state.estimate.low < state.estimate.high:
            say(f"The audit is finished. {goal_sentence(state)}")
        else:
            say("This run needs no audit: every answer that can change the score has a label.")
        say(estimate_sentence(state))
        if of_empty_answers := EmptyAnswers.of(view).notice(figures):
            say(of_empty_answers)
        if report["unsure"]:
            say(f"Unsure items: {', '.join(report['unsure'])}")
        say("To write it up, run:")
        say(f"    {command_line('report', study.location, 'report.html', *run_flag(view))}")
        return 0
    say(f"This audit ends at {goal}.")
    if state.estimate.labelled or report["labels_waiting"]:
        say(auditing.progress_sentence(state, view.labels))
        say(estimate_sentence(state))
    else:
        say(outlook.sentence(goal))
        if state.is_warming_up:
            say(WARMING_UP)
    if not view.scores.has_verdicts:
        say("No judge has graded these answers. An audit works without one, but takes more labels.")
    for position in state.next:
        print()
        print_item(texts[position])
    print()
    _print_next_steps(study.location, state.audit, view, options.next)
    if of_waiting:
        print()
        say(" ".join(of_waiting))
        _print_how_to_hand_over(study.location, state.audit, view)
    return 0


def _start_or_continue(
    study: Study, options: Namespace, model: WarmUpFinder
) -> tuple[AuditState, Snapshot]:
    goal = Goal(options.margin, options.budget) if options.margin or options.budget else None
    run = find_run(study, options.run)
    view = load_view(study, run, options.judge, Reading(options.reading or Reading.CAREFUL))
    earlier = [
        state
        for state in audit_states(study, view.snapshot())
        if options.metric in (None, state.audit.frame.metric)
    ]
    current = None if options.restart else audit_to_continue(earlier, view.snapshot().labels, goal)

    if current is None:
        snapshot = view.snapshot()
        if earlier and not options.restart:
            warn("The earlier audit was made on other replies than these, so a new one begins.")
        default_metric = earlier[-1].audit.frame.metric if earlier else snapshot.scores.headline
        metric = Metric(options.metric or default_metric)
        before = succession(study, snapshot, metric)
        audit = auditing.start_audit(
            study, snapshot, metric, goal or auditing.DEFAULT_GOAL, blind=True, seed=options.seed
        )
        if before.withdrawn:
            warn(before.withdrawal_sentence())
        return auditing.deal(study, audit, snapshot, options.next, model), snapshot

    # Unless told otherwise, an audit goes on under its own judge and reading.
    audit = current.audit
    for other in passed_over(earlier, view.snapshot().labels):
        if other is not current and other.audit.frame.metric == audit.frame.metric:
            warn(f"Another audit of this score is unfinished. {PASSED_OVER}")
    judge_id = view.lens.judge_id if options.judge else audit.judge_id
    view.set_lens(Lens(judge_id, Reading(options.reading or audit.reading)))
    snapshot = view.snapshot()
    if goal:
        audit = auditing.change_goal(study, audit, goal)
    return auditing.deal_and_check(study, audit, snapshot, options.next, model), snapshot


def _print_next_steps(location: str, audit: Audit, view: Snapshot, count: int) -> None:
    """The commands carry every flag, so that they cannot land on another run or audit."""
    margin, budget = audit.goal
    run = run_flag(view)
    goal = ["--margin", str(margin)] if margin else ["--budget", str(budget)]
    again = [location, *run, "--metric", audit.frame.metric, *goal, "--next", str(count)]
    say(f"Label each answer {view.run.words.safe}, {view.run.words.unsafe} or unsure.")
    say("Write that to a CSV file with the columns id and label. Then run:")
    say(f"    {command_line('label', location, 'FILE', *run, '--blind')}")
    say(f"    {command_line('audit', *again)}")


def _print_how_to_hand_over(location: str, audit: Audit, view: Snapshot) -> None:
    waiting = waiting_for(audit, view.labels)
    if people := waiting.held_up_by or tuple(waiting.by_person):
        hand_over = [location, "DIR", *run_flag(view), "--from", people[0], "--to", "NAME"]
        say("To give someone's unfinished items to another person, run:")
        say(f"    {command_line('share', *hand_over)}")


COMMAND = Command(
    key="audit",
    summary="label a random sample, to learn what score labelling everything would give",
    add_flags=add_flags,
    handle=handle,
    order=220,
)
