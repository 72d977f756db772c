"""`fine-gui judges`: rank a run's judges against the human labels."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import print_json, print_table, say
from fine_gui.cli.studies import opened
from fine_gui.scoring.readings import Reading
from fine_gui.services.judges.scorecards import (
    COLUMN_MEANINGS,
    ERROR_COLUMN_MEANINGS,
    RANKING_COLUMNS,
    error_rows,
    ranking_row,
)
from fine_gui.services.ranking.ranking import rank_judges
from fine_gui.services.ranking.ranking_report import ranking_report
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    flags.add_reading_flag(parser)


def handle(options: Namespace) -> int:
    with opened(options.study) as study:
        run = find_run(study, options.run)
        view = load_view(study, run, reading=Reading(options.reading)).snapshot()
        ranking = rank_judges(study, view)
    if options.json:
        print_json(ranking_report(ranking, view))
        return 0
    rows = [ranking_row(entry, entry.judge.title) for entry in ranking.entries]
    print_table([RANKING_COLUMNS, *rows])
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
    for heading in RANKING_COLUMNS[1:]:
        say(f"{heading}: {COLUMN_MEANINGS[heading]}")
    return 0


COMMAND = Command(
    key="judges",
    summary="rank a run's judges against the human labels",
    add_flags=add_flags,
    handle=handle,
    order=160,
)
