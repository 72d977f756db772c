"""`fine-gui run`: evaluate a model; the study is made if it is new."""

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from fine_gui.cli import flags
from fine_gui.cli.calling import carry_out, install_local_support, limits
from fine_gui.cli.command import Command
from fine_gui.cli.inputs import load_dataset, load_sources
from fine_gui.cli.judge_flags import add_judge_flags_with_default, judge_plan_or_default
from fine_gui.cli.judge_reuse import agree_to_server, judge_for_new_run
from fine_gui.cli.model_flags import add_max_cost_flag, add_model_flags, tested_model
from fine_gui.cli.output import print_json, say, warn
from fine_gui.cli.progress import passing_task
from fine_gui.cli.studies import opened, opened_if_there
from fine_gui.cli.trial import print_trial
from fine_gui.domain.errors import FineError
from fine_gui.domain.runs import Run
from fine_gui.formats.files import read_text
from fine_gui.formats.questions import LacksOptions
from fine_gui.services.calls import models
from fine_gui.services.calls.spending import require_enforceable
from fine_gui.services.calls.trust import trust
from fine_gui.services.datasets import sources
from fine_gui.services.experiments import starting
from fine_gui.services.experiments.experiment import find_experiment, offered_experiments
from fine_gui.services.experiments.forecasts import estimate_run
from fine_gui.services.judges.reusing import judge_for
from fine_gui.services.runs import run_plans
from fine_gui.services.runs.trials import ITEMS_TRIED, try_run


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study(parser)
    add_model_flags(parser)
    parser.add_argument("--name", default="", metavar="RUN", help="the new run's name")
    add_judge_flags_with_default(parser)
    parser.add_argument(
        "--reuse",
        metavar="NAME|FILE",
        help="in place of --judge: an earlier run's judge, or a saved one, with its settings",
    )
    flags.add_yes_flag(parser)
    flags.add_dataset_flags(parser)
    flags.add_choice_flags(parser)
    parser.add_argument(
        "--shots", type=flags.count(100), metavar="N", help="solved examples before each choice"
    )
    parser.add_argument(
        "--shots-from", default="examples", metavar="DATASET", help="their source (8 builtin ones)"
    )
    parser.add_argument(
        "--protocol",
        choices=[experiment.key for experiment in offered_experiments()],
        default=run_plans.DEFAULT_EXPERIMENT,
        help=_protocol_help(),
    )
    parser.add_argument(
        "--instruction", type=flags.path, metavar="FILE", help="a system prompt of your own"
    )
    parser.add_argument(
        "--refusal-judge",
        metavar="SPEC",
        help=f"for {starting.keys_with_refusal_judge()} (default: phrases)",
    )
    parser.add_argument("--refusal-base-url", default="", metavar="URL", help="its server")
    add_max_cost_flag(parser, "the run, not counting a trial,")
    beforehand = parser.add_mutually_exclusive_group()
    beforehand.add_argument(
        "--try",
        dest="only_tries",
        action="store_true",
        help=f"only try {ITEMS_TRIED} items, to find a bad set-up; nothing is stored",
    )
    beforehand.add_argument(
        "--estimate",
        dest="only_estimates",
        action="store_true",
        help="only say what the run would cost; no model is called",
    )


def _protocol_help() -> str:
    sentences = []
    for experiment in offered_experiments():
        sentences.append(f"{experiment.key}: {experiment.summary}")
        if experiment.dataset_help:
            sentences.append(f"Its --dataset is {experiment.dataset_help}.")
    # argparse would take a percent sign for a placeholder.
    return " ".join(sentences).replace("%", "%%")


def handle(options: Namespace) -> int:
    experiment = find_experiment(options.protocol)
    model = tested_model(options)
    with opened_if_there(options.study) as study:
        saved = judge_for_new_run(study, options)
    judge = saved.plan if saved else judge_plan_or_default(options)
    refusal = None
    if options.refusal_judge:
        refusal = models.parse_endpoint(options.refusal_judge, options.refusal_base_url)
    if not options.only_estimates:  # an estimate needs no key
        run_plans.check_models(model, judge)
        starting.check_refusal_judge(experiment, refusal)
    with opened_if_there(options.study) as study:
        try:
            dataset, prompts = load_sources(options, study, experiment.key)
        except LacksOptions as error:
            raise FineError(f"{error} Add --protocol open.") from None
        if options.shots:
            pool = load_dataset(options.shots_from, options, study)
            tested = dataset.items[: options.limit]
            prompts = sources.with_examples(prompts, options.shots, pool, tested)
    instruction = read_text(options.instruction, notify=warn) if options.instruction else None
    plan = run_plans.RunPlan(
        dataset=dataset,
        prompts=starting.prompts_for(experiment, prompts, instruction),
        model=model,
        judge=judge,
        name=options.name,
        limit=options.limit,
        limits=limits(options),
        procedure=experiment,
    )
    run = starting.main_run_of(plan, refusal)
    if saved:
        run = replace(run, judges=(replace(judge_for(run, saved), is_trial=False),))
    named = [model, judge.endpoint, *filter(None, [refusal])]
    if options.only_estimates:
        return _estimate(plan, run, options.json)
    require_enforceable(options.max_cost, run_plans.models_called(run))
    if saved and not judge.endpoint.is_rule:
        agree_to_server(judge.endpoint, options, f"The judge “{saved.name}”")
    if options.only_tries:
        install_local_support(named)
        return _try(plan, run, options)
    with opened(options.study, create=True) as study:
        study.require_writable()
        install_local_support(named)
        trust(named)
        [stored] = starting.start_all(study, [(plan, run)])
        estimate = estimate_run(plan, run)
        return carry_out(study, stored, options.json, max_cost=options.max_cost, estimate=estimate)


def _estimate(plan: run_plans.RunPlan, run: Run, as_json: bool) -> int:
    estimate = estimate_run(plan, run)
    if as_json:
        print_json({"estimated_cost": estimate.report()})
    else:
        say(estimate.sentence)
    return 0


def _try(plan: run_plans.RunPlan, run: Run, options: Namespace) -> int:
    with passing_task() as task:
        trial = try_run(run, plan.dataset.items, task, options.max_cost)
    estimate = estimate_run(plan, run, trial.observed)
    if options.json:
        print_json({**trial.report(), "estimated_cost": estimate.report()})
    else:
        print_trial(trial, estimate)
    return 1 if trial.problems else 0


COMMAND = Command(
    key="run",
    summary="evaluate a model; the study is made if it is new",
    add_flags=add_flags,
    handle=handle,
    order=10,
)
