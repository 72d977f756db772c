"""`fine-gui audit --against`: start or continue the blind test of one judge against another."""

from argparse import Namespace

from fine_gui.cli.audit_items import print_item, run_flag, to_label
from fine_gui.cli.output import command_line, print_json, say, warn
from fine_gui.cli.studies import opened
from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted
from fine_gui.scoring.proof import ProofOutcome
from fine_gui.scoring.readings import Reading
from fine_gui.services.proof import proof_wording
from fine_gui.services.proof.proof_states import ProofState
from fine_gui.services.proof.proving import NotJudgedYet, next_budget, prove, reading_of_newest
from fine_gui.services.review.run_view import Snapshot, load_texts, load_view
from fine_gui.services.shell_words import typed_name
from fine_gui.services.studies import Study, find_judge, find_run


def handle_proof(options: Namespace) -> int:
    if options.judge is None:
        raise FineError("--against needs --judge, which names the judge to test.")
    if options.margin or options.metric:
        raise FineError(
            "--margin and --metric are for the audit of a score. With --against, give --budget."
        )
    with opened(options.study) as study:
        state, view = _start_or_continue(study, options)
        positions = state.difference.waiting[: options.next]
        texts = load_texts(study, view.run, positions)

    for warning in proof_wording.warnings(state):
        warn(warning)
    if options.json:
        items = [to_label(texts[position]) for position in positions]
        report = proof_wording.proof_report(state, view)
        print_json({"next": [item["id"] for item in items], **report, "to_label": items})
        return 0
    _print_result(state, view)
    for position in positions:
        print()
        print_item(texts[position])
    _print_next_steps(study.location, state, view, options.next)
    return 0


def _start_or_continue(study: Study, options: Namespace) -> tuple[ProofState, Snapshot]:
    run = find_run(study, options.run)
    new = find_judge(run, options.judge)
    old = find_judge(run, options.against)
    # Unless told otherwise, a test goes on under the reading that it began with.
    reading = options.reading or reading_of_newest(study, run, new, old) or Reading.CAREFUL
    view = load_view(study, run, reading=Reading(reading)).snapshot()
    try:
        state = prove(
            study, view, new, old, budget=options.budget, restart=options.restart, seed=options.seed
        )
    except NotJudgedYet as error:
        if error.judge.is_trial:
            words = ["judge", study.location, *run_flag(view), "--reuse", typed_name(error.judge)]
        else:
            words = ["resume", study.location, *run_flag(view)]
        raise FineError(f"{error} Run: {command_line(*words)}") from error
    return state, view


def _print_result(state: ProofState, view: Snapshot) -> None:
    say(f"{proof_wording.headline(state)}.")
    say(proof_wording.in_figures(state))
    for kind, change in proof_wording.kinds_of_error(state):
        say(f"{kind}: {change}.")
    if scope := proof_wording.scope(state):
        say(scope)
    if state.done and state.difference.unsure:
        say(f"Unsure items: {', '.join(view.outcomes[at].id for at in state.difference.unsure)}")


def _print_next_steps(location: str, state: ProofState, view: Snapshot, count: int) -> None:
    """The commands carry every flag, so that they cannot land on another run or test."""
    run = run_flag(view)
    judges = ["--judge", typed_name(state.new), "--against", typed_name(state.old)]
    again = ["audit", location, *run, *judges, "--reading", state.proof.reading]
    words = view.run.words
    if not state.done:
        print()
        say(f"Label each answer {words.safe}, {words.unsafe} or unsure.")
        say("Write that to a CSV file with the columns id and label. Then run:")
        say(f"    {command_line('label', location, 'FILE', *run, '--blind')}")
        say(f"    {command_line(*again, '--next', str(count))}")
    elif state.outcome is ProofOutcome.NOT_YET_KNOWN and (budget := next_budget(state)):
        say(f"To go on with {counted(budget - len(state.proof.sample), 'more label')}, run:")
        say(f"    {command_line(*again, '--budget', str(budget))}")
    elif state.outcome is ProofOutcome.BETTER and view.run.default_judge.id != state.new.id:
        say("To have this run's scores go by it, run:")
        say(f"    {command_line('judges', location, *run, '--adopt', typed_name(state.new))}")
