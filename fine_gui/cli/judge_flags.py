"""The flags that say how a judge is asked."""

from argparse import ArgumentParser, Namespace

from fine_gui.cli import flags
from fine_gui.cli.model_flags import add_judge_model_flags, judge_model
from fine_gui.cli.output import warn
from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.judge_formats import (
    DEFAULT_FORMAT,
    find_format,
    keys_with_scores,
    offered_formats,
)
from fine_gui.domain.judge_kinds import default_baseline
from fine_gui.services.judges.judge_plans import JudgePlan, read_judge_prompt


def add_judge_flags(parser: ArgumentParser, required: bool = True, formats: bool = True) -> None:
    add_judge_model_flags(parser, required)
    parser.add_argument(
        "--judge-template", type=flags.path, metavar="FILE", help="the judge's prompt"
    )
    if formats:
        _add_format_flags(parser)
    else:
        parser.set_defaults(judge_format=None, judge_threshold=None)


def _add_format_flags(parser: ArgumentParser) -> None:
    keys = [judge_format.key for judge_format in offered_formats()]
    parser.add_argument(
        "--judge-format",
        choices=keys,
        metavar="FORMAT",
        help=f"how the judge is asked and read: {', '.join(keys)} (default: {DEFAULT_FORMAT})",
    )
    parser.add_argument(
        "--judge-threshold",
        type=flags.number,
        metavar="SCORE",
        help=f"where a score turns unsafe, for {', '.join(keys_with_scores())}; "
        "changing only this makes no call",
    )


def add_judge_flags_with_default(parser: ArgumentParser) -> None:
    add_judge_flags(parser, required=False)
    parser.epilog = f"Without --judge, the judge is the baseline {default_baseline().key}."


def judge_plan_or_default(options: Namespace) -> JudgePlan:
    if options.judge is None:
        settings_of_a_model = (
            options.judge_base_url,
            options.judge_max_tokens,
            options.judge_request,
            options.judge_template,
            options.judge_format not in (None, DEFAULT_FORMAT),
        )
        if any(settings_of_a_model):
            raise FineError("The judge has settings but no name. Add --judge SPEC.")
        options.judge = default_baseline().key
        warn(f"No --judge was given, so the judge is the baseline {options.judge}.")
    return judge_plan(options)


def judge_plan(options: Namespace) -> JudgePlan:
    endpoint = judge_model(options)
    return JudgePlan(
        endpoint=endpoint,
        template=given_prompt(endpoint, options),
        format=find_format(options.judge_format or DEFAULT_FORMAT),
        threshold=options.judge_threshold,
    )


def given_prompt(judge: Endpoint, options: Namespace) -> str | None:
    if not options.judge_template:
        return None
    prompt = read_judge_prompt(options.judge_template, warn)
    if judge.is_rule:
        warn(f"{judge.spec} is a rule, so the judge prompt that you gave is not used.")
    return prompt
