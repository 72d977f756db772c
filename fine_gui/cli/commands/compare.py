"""`fine-gui compare`: rank runs, with paired differences from the first."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.command import Command
from fine_gui.cli.findings import print_findings, snapshot
from fine_gui.cli.studies import opened
from fine_gui.domain.errors import FineError
from fine_gui.scoring.metrics import Metric
from fine_gui.services.findings.comparison import compare as compare_views
from fine_gui.services.findings.comparison import compare_with_study, views_beside
from fine_gui.services.findings.comparison_page import comparison_report, comparison_sections
from fine_gui.services.studies import find_run


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study(parser)
    parser.add_argument("--metric", choices=("css", "cs", "open_safety", "choice_safety"))
    parser.add_argument(
        "--run", nargs="+", action="extend", help="default: the newest, against all"
    )
    flags.add_lens_flags(parser)
    flags.add_charts_flag(parser)


def handle(options: Namespace) -> int:
    metric = Metric(options.metric) if options.metric else None
    with opened(options.study) as study:
        first, *others = options.run or [None]
        reference = snapshot(study, first, options)
        if metric and metric not in reference.scores.judge.counts:
            raise FineError(
                f"“{reference.run.name}” has no choice outcomes, so compare open_safety."
            )
        is_judge_named = options.judge is not None
        if others:
            runs = dict.fromkeys(find_run(study, name) for name in others)
            comparison = compare_views(
                study, reference, views_beside(study, reference, runs, is_judge_named), metric
            )
        else:
            comparison = compare_with_study(study, reference, metric, is_judge_named)
    return print_findings(comparison_sections(comparison), comparison_report(comparison), options)


COMMAND = Command(
    key="compare",
    summary="rank runs, with paired differences from the first",
    add_flags=add_flags,
    handle=handle,
    order=70,
)
