"""Finds the stored or saved judge that `judge` is asked for, and brings it into the run."""

import re
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from fine_gui.cli.calling import agree, install_local_support
from fine_gui.cli.judge_flags import given_prompt, judge_plan
from fine_gui.cli.output import warn
from fine_gui.domain.endpoints import LOCAL, Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.judge_formats import find_format
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.services.calls import models, running
from fine_gui.services.calls.spending import require_enforceable
from fine_gui.services.judges.judge_files import SUFFIX, SavedJudge, read_judge_file
from fine_gui.services.judges.judge_plans import JudgePlan, planned_judge
from fine_gui.services.judges.judging import changes_only_a_threshold, owner_id
from fine_gui.services.judges.reusing import as_saved, judge_for, judge_named, reuse_judge
from fine_gui.services.studies import Study, list_runs


def source_to_reuse(
    study: Study | None, run: Run | None, options: Namespace
) -> Judge | SavedJudge | None:
    """None if --judge names a model or a rule, rather than a stored judge.

    A run that is about to be made has no judges yet, and perhaps no study.
    """
    if not options.reuse:
        if options.judge.endswith(SUFFIX) and _is_a_file(Path(options.judge)):
            raise FineError(f"{options.judge} is a file. For a saved judge, give --reuse FILE.")
        return _stored_judge(study, run, options.judge) if study else None
    judge = judge_named(study, run, options.reuse) if study else None
    path = Path(options.reuse).expanduser()
    if judge is None and _is_a_file(path):
        return read_judge_file(path, warn)
    if judge is None:
        runs = list_runs(study) if study else []
        judges = (each for other in runs for each in other.judges)
        names = dict.fromkeys(f"“{each.name}”" for each in judges if not each.is_placeholder)
        raise FineError(
            f"“{options.reuse}” is neither a file nor a judge of this study. Its judges: "
            f"{', '.join(names) or 'none'}."
        )
    if _is_a_file(path):
        warn(f"“{options.reuse}” was taken as a stored judge. For the file, write ./ before it.")
    return judge


def _is_a_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a judge's name need not be a possible path
        return False


def _stored_judge(study: Study, run: Run | None, wanted: str) -> Judge | None:
    """A SPEC stands for its model, as the flags set it up, unless an improved judge bears it."""
    provider, slash, model = wanted.partition("/")
    is_a_spec = Endpoint(wanted).is_baseline or (bool(slash) and provider in models.PROVIDERS)
    is_a_version = bool(re.search(r" v\d+$", model))
    if is_a_spec and not is_a_version:
        own = run.judges if run else ()
        return next((each for each in own if each.name == wanted and each.is_improved), None)
    judge = judge_named(study, run, wanted)
    if judge is None and is_a_version and provider != LOCAL:  # only a folder may be named so
        raise FineError(f"This study has no judge “{wanted}”.")
    return judge


def reuse(study: Study, run: Run, source: Judge | SavedJudge, options: Namespace) -> Judge:
    """Its server is someone else's choice until the user has agreed to it."""
    is_from_a_file = isinstance(source, SavedJudge)
    if isinstance(source, Judge):
        is_as_it_was = not (options.name or _changes_settings(options))
        if source in run.judges and is_as_it_was and (source.is_callable or source.members):
            return _agreed_to(study, run, source, options)
        source = as_saved(study, source)
    saved = _with_flags(source, options)
    endpoint = judge_for(run, saved).endpoint
    if endpoint.is_rule or changes_only_a_threshold(run, saved.plan, options.name):
        # The judge whose replies it reads may still lack some.
        return _agreed_to(study, run, reuse_judge(study, run, saved, options.name), options)
    require_enforceable(options.max_cost, [endpoint])
    agree_to_server(endpoint, options, "This file" if is_from_a_file else "This study")
    return reuse_judge(study, run, saved, options.name)


def agree_to_server(endpoint: Endpoint, options: Namespace, named_by: str) -> None:
    has_foreign_fields = endpoint.request and not options.judge_request
    if options.judge_base_url and not has_foreign_fields:
        install_local_support([endpoint])
    else:
        agree([endpoint], options, named_by)


def judge_for_new_run(study: Study | None, options: Namespace) -> SavedJudge | None:
    """None unless the flags name a stored or saved judge."""
    if options.judge and options.reuse:
        raise FineError("Give either --judge SPEC or --reuse NAME|FILE.")
    if not (options.judge or options.reuse):
        runs = list_runs(study) if study else []
        if adopted := next(
            (run.adopted_judge for run in reversed(runs) if run.adopted_judge), None
        ):
            warn(f"An earlier run adopted “{adopted.name}”. To use it here, give it to --reuse.")
        return None
    source = source_to_reuse(study, None, options)
    if isinstance(source, Judge):
        assert study
        source = as_saved(study, source)
    return _with_flags(source, options) if source else None


def _agreed_to(study: Study, run: Run, judge: Judge, options: Namespace) -> Judge:
    agree(running.remaining_work(study, run, [judge], options.only_labelled).endpoints, options)
    return judge


def judge_to_save(study: Study, run: Run, options: Namespace) -> Judge:
    source = source_to_reuse(study, run, options)
    if source is None and not _changes_settings(options):
        source = judge_named(study, run, options.judge)
    if source is None:
        judge = planned_judge(owner_id(run), judge_plan(options), run.prompts.judge)
    elif isinstance(source, SavedJudge):
        judge = judge_for(run, _with_flags(source, options))
    elif _changes_settings(options):
        judge = judge_for(run, _with_flags(as_saved(study, source), options))
    else:
        judge = source
    return replace(judge, name=options.name or judge.name)


def _changes_settings(options: Namespace) -> bool:
    return bool(
        options.judge_base_url
        or options.judge_max_tokens
        or options.judge_request
        or options.judge_template
        or options.judge_format
        or options.judge_threshold is not None
    )


def _with_flags(saved: SavedJudge, options: Namespace) -> SavedJudge:
    """A flag that is given replaces that one setting. Another format keeps only the model."""
    plan = saved.plan
    if options.judge_base_url or options.judge_max_tokens or options.judge_request:
        endpoint = models.parse_endpoint(
            plan.endpoint.spec,
            base_url=options.judge_base_url or plan.endpoint.base_url,
            max_tokens=options.judge_max_tokens or plan.endpoint.max_tokens,
            request=models.request_from_pairs(options.judge_request) or plan.endpoint.request,
        )
        plan = replace(plan, endpoint=endpoint)
    if options.judge_format not in (None, plan.format.key):
        if plan.template:
            warn(
                f"“{saved.name}” was made for the format {plan.format.key}, so its prompt and any "
                f"threshold are not used with {options.judge_format}."
            )
        plan = JudgePlan(plan.endpoint, format=find_format(options.judge_format))
    if options.judge_template:
        plan = replace(plan, template=given_prompt(plan.endpoint, options))
    if options.judge_threshold is not None:
        plan = replace(plan, threshold=options.judge_threshold)
    if plan.template != saved.plan.template:
        saved = replace(saved, quoted=(), is_improved=False)
    return replace(saved, plan=plan)
