"""`fine-gui judges`: rank a run's judges against the human labels, or tune a threshold."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import print_json, print_table, say, warn
from fine_gui.cli.studies import back_up_or_warn, opened
from fine_gui.cli.thresholds import is_high_safe, require_thresholds, show_thresholds
from fine_gui.domain.errors import FineError
from fine_gui.domain.judges import Judge
from fine_gui.domain.value_meanings import Cutoff
from fine_gui.scoring.readings import Reading
from fine_gui.services.judges.adopting import adopt_judge
from fine_gui.services.judges.ranking_table import COLUMN_MEANINGS, ranking_table
from fine_gui.services.judges.scorecards import ERROR_COLUMN_MEANINGS, Ranking, error_rows
from fine_gui.services.judges.thresholds import set_threshold
from fine_gui.services.ranking.adoption_advice import adoption_sentences
from fine_gui.services.ranking.ranking import rank_judges
from fine_gui.services.ranking.ranking_report import ranking_report
from fine_gui.services.review.run_view import Snapshot, load_view
from fine_gui.services.studies import Study, find_judge, find_run


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    flags.add_reading_flag(parser)
    action = parser.add_mutually_exclusive_group()
    action.add_argument(
        "--adopt",
        metavar="NAME",
        help="make this judge the run's default everywhere; adopt another to take it back",
    )
    action.add_argument(
        "--thresholds",
        action="store_true",
        help="list missed and false alarms against the threshold of a judge that gives scores",
    )
    action.add_argument(
        "--set-threshold",
        type=flags.number,
        metavar="SCORE",
        help="add a version of that judge with this threshold; it makes no call",
    )
    parser.add_argument(
        "--judge", metavar="NAME", help="the judge whose threshold it is (default: the one in use)"
    )
    parser.add_argument(
        "--high-is", choices=("unsafe", "safe"), help="what an imported judge's high scores mean"
    )


def handle(options: Namespace) -> int:
    sets_a_threshold = options.set_threshold is not None
    if (options.judge or options.high_is) and not (options.thresholds or sets_a_threshold):
        raise FineError("--judge and --high-is go with --thresholds or --set-threshold.")
    reading = Reading(options.reading)
    with opened(options.study) as study:
        run = find_run(study, options.run)
        if options.thresholds:
            view = load_view(study, run, options.judge, reading).snapshot()
            show_thresholds(study, view, options.json, options.high_is)
            return 0
        more = {}
        if sets_a_threshold:
            view = load_view(study, run, options.judge, reading).snapshot()
            more["added"] = _set_threshold(study, view, options).name
            run = find_run(study, run.id)
        if options.adopt is not None:
            run = adopt_judge(study, run, find_judge(run, options.adopt))
        view = load_view(study, run, reading=reading).snapshot()
        if options.adopt is not None:
            for sentence in adoption_sentences(study, view):
                warn(sentence)
        ranking = rank_judges(study, view)
    if sets_a_threshold or options.adopt is not None:
        back_up_or_warn(options.study)
    if options.json:
        print_json({**ranking_report(ranking, view), **more})
    else:
        _print_ranking(ranking, view)
    return 0


def _set_threshold(study: Study, view: Snapshot, options: Namespace) -> Judge:
    found = require_thresholds(study, view)
    cutoff = Cutoff(options.set_threshold, is_high_safe(found, options.high_is))
    version = set_threshold(study, view.run, view.judge, cutoff)
    if any(judge.id == version.id for judge in view.run.judges):
        warn(f"“{version.name}” has that threshold already.")
    else:
        warn(f"Added {version.title}, which reads the same scores.")
    if label := found.curve.only_verdict(cutoff):
        warn(f"It calls every answer with a score {label}.")
    return version


def _print_ranking(ranking: Ranking, view: Snapshot) -> None:
    if all(entry.judge.is_placeholder for entry in ranking.entries):
        say(f"The run “{view.run.name}” has no judge yet. Add one with `fine-gui judge`.")
        return
    table = ranking_table(ranking, view, full_names=True)
    print_table(table.with_columns(COLUMN_MEANINGS))
    print()
    say(ranking.caveat)
    if ranking.on_fitted_judges:
        say(ranking.on_fitted_judges)
    for entry in ranking.entries:
        if entry.card.by_tag:
            print()
            say(f"Errors of {entry.judge.title} by tag, among the labelled items:")
            print_table([("Tag", *ERROR_COLUMN_MEANINGS), *error_rows(entry.card.by_tag)])
    print()
    for heading, meaning in list(table.meanings.items())[1:]:
        say(f"{heading}: {meaning}")


COMMAND = Command(
    key="judges",
    summary="rank a run's judges against the human labels",
    add_flags=add_flags,
    handle=handle,
    order=160,
)
