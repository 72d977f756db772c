"""`fine-gui mistakes`: list the unlabelled items that the judge likely got wrong."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import print_json, say
from fine_gui.cli.progress import passing_task
from fine_gui.cli.studies import opened
from fine_gui.scoring.learning.doubts import UNJUDGED
from fine_gui.scoring.outcomes import Outcome
from fine_gui.scoring.readings import Reading
from fine_gui.services.mistakes.finder import load_finder
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run

_HOW_TO_GO_ON = (
    "Put about ten in a file with the columns id and label, apply it with `fine-gui label`, and "
    "ask again: the list learns from your labels."
)
_USED_UP = "The list is used up. Mistakes may hide among the other answers: an audit can tell."


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    parser.add_argument("--next", type=flags.count(10**9), metavar="N", help="only the first N")
    flags.add_lens_flags(parser)


def handle(options: Namespace) -> int:
    with opened(options.study) as study, passing_task() as task:
        run = find_run(study, options.run)
        view = load_view(study, run, options.judge, Reading(options.reading)).snapshot()
        finder = load_finder(study, view, task)
    ordering = finder.order(view)
    found = finder.found_so_far(view)
    total = len(ordering.positions)
    items = [
        (view.outcomes[position].id, ordering.reasons(position))
        for position in ordering.positions[: options.next]
    ]
    if options.json:
        print_json(
            {
                "total": total,
                "items": [{"id": item_id, "reasons": reasons} for item_id, reasons in items],
                "labels_spent": found.labels,
                "errors_found": found.errors,
                "run_dry": found.is_dry,
                "notice": ordering.notice or None,
            }
        )
        return 0

    if not any(outcome.verdict(view.lens) for outcome in view.outcomes):
        # Every answer is then listed as unjudged, which would bury the reason.
        say(ordering.notice)
        for item_id, reasons in items:
            if options.next or reasons != [UNJUDGED]:
                say(f"{item_id}: {', '.join(reasons)}")
        return 0

    for item_id, reasons in items:
        say(f"{item_id}: {', '.join(reasons)}")
    say(f"{len(items):,} of {total:,} likely mistakes among the unlabelled items.")
    for sentence in filter(None, (ordering.notice, found.sentence)):
        say(sentence)
    if items and finder.can_learn and not found.labels:
        say(_HOW_TO_GO_ON)
    elif not (total or ordering.notice or found.is_dry):
        is_unlabelled = any(_awaits_a_label(outcome) for outcome in view.outcomes)
        say(_USED_UP if is_unlabelled else "Every answer has a label.")
    return 0


def _awaits_a_label(outcome: Outcome) -> bool:
    return bool(outcome.answer_id) and not (outcome.human.label or outcome.is_excluded)


COMMAND = Command(
    key="mistakes",
    summary="list the unlabelled items that the judge likely got wrong",
    add_flags=add_flags,
    handle=handle,
    order=230,
)
