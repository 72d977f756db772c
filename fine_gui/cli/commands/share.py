"""`fine-gui share`: write a labelling page for each person, to send by mail or chat."""

import contextlib
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace

from fine_gui.cli import flags
from fine_gui.cli.audit_items import run_flag
from fine_gui.cli.command import Command
from fine_gui.cli.item_flags import add_item_flags, chosen_positions
from fine_gui.cli.output import command_line, print_json, say, warn
from fine_gui.cli.progress import passing_task
from fine_gui.cli.studies import back_up_or_warn, opened
from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted
from fine_gui.services.review.run_view import Snapshot, load_view
from fine_gui.services.review.selection import Show
from fine_gui.services.shares import handing_over
from fine_gui.services.shares.requests import MOST_ITEMS
from fine_gui.services.shares.sharing import NoAuditToShare, ShareRequest, Written, share
from fine_gui.services.studies import Study, default_annotator, find_run
from fine_gui.services.tasks import Task

_LIST_FLAGS = ("only", "category", "tag", "where", "search")


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    folder = parser.add_argument(
        "folder", type=flags.path, metavar="DIR", help="for the pages; none with --take-back"
    )
    folder.required = False  # with nargs="?", a flag could not stand between STUDY and DIR
    parser.add_argument(
        "--to",
        nargs="+",
        action="extend",
        metavar="NAME",
        help="who gets a page; name first whoever is surest to answer",
    )
    parser.add_argument(
        "--overlap",
        type=_share_of_items,
        metavar="SHARE",
        help="this share of the items goes to everyone, such as 0.2 or 20%% (default: none)",
    )
    parser.add_argument(
        "--items",
        type=flags.count(MOST_ITEMS),
        metavar="N",
        help="how many in all (default: what the audit needs, or the whole list)",
    )
    parser.add_argument(
        "--metric", choices=("css", "cs", "open_safety"), help="whose audit (default: the newest)"
    )
    parser.add_argument("--title", help="the heading of each page")
    parser.add_argument(
        "--sender", metavar="NAME", help="who gets the labels back (default: a page names nobody)"
    )
    remedy = parser.add_mutually_exclusive_group()
    remedy.add_argument(
        "--from", dest="giver", metavar="NAME", help="hand their unfinished items over, with --to"
    )
    remedy.add_argument(
        "--take-back", metavar="NAME", help="free their unfinished items, to label them yourself"
    )
    remedy.add_argument("--again", metavar="NAME", help="write their lost page again")
    add_item_flags(parser, [show.value for show in Show])
    parser.set_defaults(reading=None)  # so that one that was typed can be told from the default


def _share_of_items(written: str) -> float:
    with contextlib.suppress(ValueError):
        value = float(written[:-1]) / 100 if written.endswith("%") else float(written)
        if 0 <= value <= 1:
            return value
    raise ArgumentTypeError(f"“{written}” is not a share from 0 to 1, such as 0.2 or 20%")


def handle(options: Namespace) -> int:
    _require_fitting_flags(options)
    with opened(options.study) as study:
        view = load_view(study, find_run(study, options.run)).snapshot()
        if options.take_back is not None:
            return _take_back(study, view, options)
        with passing_task() as task:
            written = _write_pages(study, view, options, task)
    back_up_or_warn(options.study)

    for notice in written.notices:
        warn(notice)
    if options.json:
        print_json({"run": view.run.name, **written.report()})
        return 0
    say(written.sentence())
    for path, page in written.pages:
        say(f"  {path.name}: {counted(len(page.items), 'item')} for {page.person}")
    if written.pages:
        say("Send each person their own page. It holds the answers in full, unsafe ones too.")
        say("When a file of labels comes back, run:")
        say(f"    {command_line('label', study.location, 'FILE')}")
    return 0


def _is_of_a_list(options: Namespace) -> bool:
    return any(getattr(options, name) not in (None, "", []) for name in _LIST_FLAGS)


def _require_fitting_flags(options: Namespace) -> None:
    """A flag that would have no effect is refused."""

    def refuse(reason: str, *names: str) -> None:
        for name in names:
            if getattr(options, name) not in (None, "", []):
                given = "DIR" if name == "folder" else f"--{name}"
                raise FineError(f"{reason}, so it takes no {given}.")

    of_new_pages = ("to", "overlap", "title", "sender")
    choosing = ("items", "metric", "judge", "reading", *_LIST_FLAGS)
    if options.take_back is not None:
        refuse("--take-back writes no page", "folder", *of_new_pages, *choosing)
        return
    if options.folder is None:
        raise FineError("Name a folder for the pages, before --to. See fine-gui share --help.")
    if options.again is not None:
        refuse("--again repeats a page", *of_new_pages, *choosing)
    elif not options.to:
        raise FineError("Say who gets a page, with --to NAME. See fine-gui share --help.")
    elif options.giver is not None:
        refuse("--from hands over all of a person's unfinished items", *choosing)
    elif _is_of_a_list(options):
        refuse("A list of items is no audit", "metric")
    else:
        refuse("An audit keeps the judge and the reading that it began with", "judge", "reading")


def _take_back(study: Study, view: Snapshot, options: Namespace) -> int:
    items = handing_over.take_back(study, view, options.take_back, default_annotator())
    if options.json:
        print_json({"run": view.run.name, "person": options.take_back, "taken_back": items})
    else:
        say(handing_over.taken_back_sentence(options.take_back, items))
    return 0


def _write_pages(study: Study, view: Snapshot, options: Namespace, task: Task) -> Written:
    if options.again is not None:
        return handing_over.write_again(study, view, options.again, options.folder, task)
    request = ShareRequest(
        folder=options.folder,
        people=options.to,
        author=default_annotator(),
        sender=options.sender or "",
        overlap=options.overlap or 0.0,
        count=options.items,
        audit_id=options.metric or "",
        title=options.title or "",
    )
    if options.giver is not None:
        return handing_over.hand_over(study, view, options.giver, request, task)
    if _is_of_a_list(options):
        chosen = chosen_positions(study, view.run, options)
        positions = range(len(view.outcomes)) if chosen is None else chosen
        return share(study, view, replace(request, positions=positions), task)
    try:
        return share(study, view, request, task)
    except NoAuditToShare as error:
        audit = command_line("audit", study.location, *run_flag(view), "--margin", "POINTS")
        hint = f"For a list, add a filter such as --only unlabelled. For an audit, run: {audit}"
        raise FineError(f"{error} {hint}") from error


COMMAND = Command(
    key="share",
    summary="write a labelling page for each person, to send by mail or chat",
    add_flags=add_flags,
    handle=handle,
    order=225,
)
