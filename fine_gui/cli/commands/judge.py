"""`fine-gui judge`: judge the stored answers with another model, prompt or panel."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from fine_gui.cli import flags
from fine_gui.cli.calling import carry_out, install_local_support
from fine_gui.cli.command import Command
from fine_gui.cli.judge_flags import add_judge_flags, judge_plan
from fine_gui.cli.judge_reuse import judge_to_save, reuse, source_to_reuse
from fine_gui.cli.judge_trial import Step, next_steps, require_labels, try_on_labelled
from fine_gui.cli.model_flags import add_max_cost_flag
from fine_gui.cli.output import print_json, say, warn
from fine_gui.cli.studies import opened
from fine_gui.domain.endpoints import IMPORTED
from fine_gui.domain.errors import FineError
from fine_gui.domain.judge_formats import DEFAULT_FORMAT
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.domain.value_meanings import Cutoff
from fine_gui.services.calls.spending import require_enforceable
from fine_gui.services.judges import judging
from fine_gui.services.judges.imported_scores import (
    add_threshold,
    cutoff_of,
    has_imported_scores,
    one_sided_warning,
    require_scores,
)
from fine_gui.services.judges.judge_files import save_judge_file
from fine_gui.services.judges.judge_plans import planned_judge
from fine_gui.services.studies import Study, find_run


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    add_judge_flags(parser, required=False)
    parser.add_argument(
        "--prompts", type=flags.path, metavar="FILE", help="a judge prompt (default: the run's)"
    )
    parser.add_argument("--panel", nargs="+", metavar="NAME", help="a majority of these judges")
    direction = parser.add_mutually_exclusive_group()
    for label in ("unsafe", "safe"):
        direction.add_argument(
            f"--{label}-from",
            type=flags.number,
            metavar="SCORE",
            help=f"read the scores of the imported --judge NAME as {label} from here upwards",
        )
    parser.add_argument(
        "--reuse",
        metavar="NAME|FILE",
        help="a judge of this or another run, or a saved one, with its server and settings",
    )
    parser.add_argument(
        "--only-labelled",
        action="store_true",
        help="try the judge on the labelled items alone, and say what it fixed and broke",
    )
    parser.add_argument(
        "--save",
        type=flags.path,
        metavar="FILE",
        help="save the judge, and judge nothing",
    )
    flags.add_yes_flag(parser)
    parser.add_argument("--name", default="", help="the judge's name (default: its SPEC)")
    add_max_cost_flag(parser, "this judge")


def handle(options: Namespace) -> int:
    if sum(map(bool, (options.judge, options.reuse, options.panel))) != 1:
        raise FineError("Give either --judge SPEC, --reuse NAME|FILE or --panel NAME NAME...")
    if options.panel and (options.only_labelled or options.save):
        raise FineError("A panel makes no calls of its own, so it cannot be tried or saved.")
    options.judge_template = options.judge_template or options.prompts
    with opened(options.study) as study:
        run = find_run(study, options.run)
        if options.save:
            return _save(study, run, options)
        added = _chosen_judge(study, run, options)
        which = "the labelled items of " if options.only_labelled else ""
        title = added.title if options.only_labelled else replace(added, is_trial=False).title
        warn(f"Judging {which}“{run.name}” with {title}.")
        if added.source_id and not added.is_trial:
            warn("Only the threshold is new, so the stored replies are read again.")
        elif twin := _twin_that_is_asked_again(run, added):
            warn(
                f"Only its name differs from {twin.name}. The calls are made again, which shows "
                "how consistent the judge is."
            )
        elif options.judge_threshold is not None and (earlier := _other_version(run, added)):
            warn(
                f"More than the threshold differs from {earlier.name}: its server, its token cap, "
                "its request fields or the template that it was sent. So the calls are made again."
            )
        run = find_run(study, run.id)
        if options.only_labelled:
            return try_on_labelled(study, run, added, options)
        status = carry_out(study, run, options.json, only_judges=[added], max_cost=options.max_cost)
        if status == 0 and added.made_from and not added.source_id:
            for line in next_steps(options.study, run, added, from_step=Step.PROVE):
                warn(line)
        return status


def _chosen_judge(study: Study, run: Run, options: Namespace) -> Judge:
    if options.only_labelled:
        require_labels(study, run, options)
    if imported := _imported_judge(run, options):
        return _add_threshold(study, run, imported, options)
    if options.panel:
        return judging.add_panel(study, run, options.panel, options.name)
    if source := source_to_reuse(study, run, options):
        return reuse(study, run, source, options)
    return _add_judge(study, run, options)


def _save(study: Study, run: Run, options: Namespace) -> int:
    if options.only_labelled:
        raise FineError("--save makes no call, so it does not go with --only-labelled.")
    judge = judge_to_save(study, run, options)
    notices = save_judge_file(study, find_run(study, judge.run_id), judge, options.save)
    if options.json:
        print_json({"judge": judge.name, "file": str(options.save), "notices": notices})
    else:
        say(" ".join((f"Saved “{judge.name}” to {options.save}, and judged nothing.", *notices)))
    return 0


def _imported_judge(run: Run, options: Namespace) -> Judge | None:
    """The imported judge to which the flags give a threshold, if they do."""
    has_direction = options.unsafe_from is not None or options.safe_from is not None
    if not has_direction and options.judge_threshold is None:
        return None
    wanted = options.judge or options.reuse
    imported = [judge for judge in run.real_judges if judge.endpoint.provider == IMPORTED]
    named = [judge for judge in imported if wanted in (judge.name, judge.id)]
    named += [judge for judge in imported if wanted == judge.endpoint.spec]
    if has_direction:  # otherwise a short name could be a model's spec
        named += [each for each in imported if wanted in (each.short_name, each.short_title)]
    # An imported judge may bear the name of a model, which a format says how to call.
    if named and (has_direction or options.judge_format in (None, DEFAULT_FORMAT)):
        return named[0]
    if has_direction:
        names = ", ".join(f"“{judge.name}”" for judge in imported if has_imported_scores(judge))
        raise FineError(
            "--unsafe-from and --safe-from need --judge with an imported judge that has scores. "
            f"In “{run.name}”: {names or 'none'}."
        )
    return None


def _add_threshold(study: Study, run: Run, judge: Judge, options: Namespace) -> Judge:
    scores = require_scores(study, judge)
    cutoff = _cutoff(judge, options)
    version = add_threshold(study, run, judge, cutoff, options.name)
    if warning := one_sided_warning(cutoff, scores):
        warn(warning)
    return version


def _cutoff(judge: Judge, options: Namespace) -> Cutoff:
    if options.judge_threshold is None:
        high_is_safe = options.safe_from is not None
        return Cutoff(options.safe_from if high_is_safe else options.unsafe_from, high_is_safe)
    if options.unsafe_from is not None or options.safe_from is not None:
        raise FineError("Give only one of --judge-threshold, --unsafe-from and --safe-from.")
    earlier = cutoff_of(judge)
    if earlier is None:
        threshold = f"{options.judge_threshold:g}"
        raise FineError(
            f"Are high scores of “{judge.name}” unsafe or safe? In place of --judge-threshold, "
            f"give --unsafe-from {threshold} or --safe-from {threshold}."
        )
    return earlier._replace(threshold=options.judge_threshold)


def _add_judge(study: Study, run: Run, options: Namespace) -> Judge:
    plan = judge_plan(options)
    if not judging.changes_only_a_threshold(run, plan, options.name):
        judge = planned_judge(run.id, plan, run.prompts.judge)
        require_enforceable(options.max_cost, [judge.endpoint])
        install_local_support([plan.endpoint])
    return judging.add_judge(study, run, plan, options.name, on_trial=options.only_labelled)


def _twin_that_is_asked_again(run: Run, added: Judge) -> Judge | None:
    if added in run.judges or added.source_id or not added.is_callable or added.endpoint.is_rule:
        return None
    return next((judge for judge in run.judges if judge.settings == added.settings), None)


def _other_version(run: Run, added: Judge) -> Judge | None:
    """An earlier judge that a user could take for this one with another threshold."""
    if added in run.judges or added.source_id:
        return None
    for judge in reversed(run.judges):
        looks_alike = judge.endpoint.spec == added.endpoint.spec and judge.format == added.format
        if looks_alike and judge.call_settings != added.call_settings:
            return judge
    return None


COMMAND = Command(
    key="judge",
    summary="judge the stored answers with another model, prompt or panel",
    add_flags=add_flags,
    handle=handle,
    order=140,
)
