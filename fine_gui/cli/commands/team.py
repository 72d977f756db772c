"""`fine-gui team`: who has which pages, and the annotators' agreement and conflicts."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.output import print_json, print_table, say
from fine_gui.cli.studies import opened
from fine_gui.domain.text import coefficient, percent
from fine_gui.services.review import teams
from fine_gui.services.review.disputes import disputes_in
from fine_gui.services.review.run_view import load_view
from fine_gui.services.shares.status import PersonsShare, shares_of
from fine_gui.services.studies import find_run


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)


def handle(options: Namespace) -> int:
    with opened(options.study) as study:
        run = find_run(study, options.run)
        view = load_view(study, run).snapshot()
        shares = shares_of(study, view)
    team = teams.team_of(view.outcomes)
    if options.json:
        print_json({**team.report(), "shares": [share.report() for share in shares]})
        return 0
    if shares:
        _print_shares(shares)
        print()
    people = [
        (name, str(counts.labelled), str(counts.unsure), str(counts.blind))
        for name, counts in team.annotators.items()
    ]
    if people:
        print_table([("Annotator", "Labelled", "Unsure", "Blind"), *people])
        print()
    if team.shared:
        pairs = [
            (" and ".join(names), str(pair.total), percent(pair.raw), coefficient(pair.kappa))
            for names, pair in team.pairs.items()
        ]
        print_table([("Pair", "Items", "Agree %", "Cohen's kappa"), *pairs])
        print()
        say(team.agreement_sentence())
    else:
        say("No item has labels from two annotators yet.")
    if team.shared or team.conflicts:
        say(team.conflict_sentence())
    for outcome in team.conflicts:
        for dispute in disputes_in(outcome, run.words):
            say(f"  {outcome.id}, {dispute.subject}: {dispute.who_says_what()}")
    return 0


def _print_shares(shares: Sequence[PersonsShare]) -> None:
    headings = ("Given", "Back", "Unfinished", "Handed over", "Not needed", "Conflicts")
    rows: list[Sequence[str]] = [("Pages of", *headings)]
    for share in shares:
        unfinished = len(share.unfinished)
        counts = (share.given, share.back, unfinished, share.handed_over, share.not_needed)
        rows.append((share.person, *map(str, counts), str(share.conflicts)))
    print_table(rows)


COMMAND = Command(
    key="team",
    summary="print who has which pages, and the annotators' agreement and conflicts",
    add_flags=add_flags,
    handle=handle,
    order=250,
)
