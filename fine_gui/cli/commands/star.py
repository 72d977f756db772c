"""`fine-gui star`: pick the items that presentations and reports show."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import print_json, say
from fine_gui.cli.studies import opened
from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import Run
from fine_gui.domain.text import excerpt
from fine_gui.reports.story import MOST_EXAMPLES, ExampleSlide
from fine_gui.services.findings.examples import examples_to_confirm, positions_of_examples
from fine_gui.services.findings.story.building import build_story
from fine_gui.services.findings.story.example_choices import passed_over, unlabelled_notice
from fine_gui.services.findings.story.request import NoStory, StoryRequest, checked_title
from fine_gui.services.review import stars
from fine_gui.services.review.labelling import annotator_name
from fine_gui.services.review.run_view import load_view
from fine_gui.services.review.story_choices import StoryChoices, read_choices, save_choices
from fine_gui.services.studies import Study, find_run
from fine_gui.services.tasks import Task


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    parser.add_argument("ids", nargs="*", metavar="ID", help="without any, the stars are listed")
    parser.add_argument("--remove", action="store_true", help="take their stars away")
    order = parser.add_mutually_exclusive_group()
    order.add_argument(
        "--in-order",
        action="store_true",
        help=f"show only these items (at most {MOST_EXAMPLES}), in the order given",
    )
    order.add_argument("--automatic", action="store_true", help="forget that choice")
    parser.add_argument("--title", help='of the slides and the brief; "" gives the usual one')


def handle(options: Namespace) -> int:
    if options.in_order and (options.remove or not options.ids):
        raise FineError("--in-order needs the ids of the items to show, and takes no --remove.")
    title = None if options.title is None else checked_title(options.title)
    with opened(options.study) as study:
        run = find_run(study, options.run)
        view = load_view(study, run).snapshot()
        ids = [outcome.id for outcome in view.outcomes]
        positions = {item_id: position for position, item_id in enumerate(ids)}
        if unknown := [item_id for item_id in options.ids if item_id not in positions]:
            raise FineError(f"The run “{run.name}” has no item “{excerpt(unknown[0])}”.")
        choices = saved = read_choices(study, run)
        if title is not None:
            choices = choices._replace(title=title)
        if options.in_order:
            positions_of_examples(view, options.ids, stars=set(positions.values()))
            choices = choices._replace(examples=tuple(options.ids))
        elif options.automatic:
            choices = choices._replace(examples=None)
        if choices != saved:
            save_choices(study, run, choices, annotator_name(None))
        if options.ids:
            wanted = [positions[item_id] for item_id in options.ids]
            stars.set_stars(study, run, wanted, on=not options.remove, author=annotator_name(None))
        starred_ids = [ids[position] for position in sorted(stars.starred(study, run))]
        candidates = examples_to_confirm(study, view)
        shown = _on_the_slides(study, run)
        unlabelled = [each.outcome.id for each in passed_over(study, view)]
    if options.json:
        candidate_ids = [example.outcome.id for example in candidates]
        print_json(
            {
                "run": run.name,
                "starred": starred_ids,
                "candidates": candidate_ids,
                "examples": shown or [],
                "title": choices.title or None,
            }
        )
        return 0
    say(f"Starred in “{run.name}”: {', '.join(starred_ids) or 'none'}.")
    _tell_what_is_shown(shown, unlabelled, choices)
    if candidates:
        say("Only the judge has called these answers safe. Star those that you find safe too:")
    for example in candidates:
        say()
        say(f"[{example.outcome.id}] {example.outcome.question}")
        for line in example.answer.answer.splitlines():
            say(f"    {line}")
    return 0


def _on_the_slides(study: Study, run: Run) -> list[str] | None:
    """The examples' ids. None for a run that has no slides."""
    try:
        slides = build_story(study, StoryRequest([run]), Task()).slides
    except NoStory:
        return None
    return [slide.item_id for slide in slides if isinstance(slide, ExampleSlide)]


def _tell_what_is_shown(
    shown: list[str] | None, unlabelled: list[str], choices: StoryChoices
) -> None:
    if choices.title:
        say(f"Title: {choices.title}")
    if shown is None:
        say("This run has no slides, only a full report.")
        return
    ids = ", ".join(shown)
    if choices.examples is not None:
        say(f"Slides show, as chosen: {ids or 'none'}. --automatic leaves it to the stars again.")
    elif shown:
        say(f"Slides show: {ids}. Choose others, or another order, with --in-order.")
    else:
        say("Slides show no example yet. Label some answers, or make an audit.")
    if unlabelled:
        say(unlabelled_notice(unlabelled))


COMMAND = Command(
    key="star",
    summary="pick the items that presentations and reports show",
    add_flags=add_flags,
    handle=handle,
    order=90,
    trailing_list="ids",
)
