"""`fine-gui improve`: make a new version of a judge's prompt from its errors."""

import os
import shlex
import subprocess
import tempfile
import tomllib
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from fine_gui.cli import flags
from fine_gui.cli.calling import install_local_support
from fine_gui.cli.command import Command
from fine_gui.cli.judge_trial import Step, command_for, next_commands, next_steps
from fine_gui.cli.output import print_json, say, warn
from fine_gui.cli.progress import passing_task
from fine_gui.cli.studies import opened
from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.improved_prompts import is_improved
from fine_gui.domain.judge_prompts import ANSWER_SLOTS
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.domain.text import counted
from fine_gui.formats.files import read_text, replacing, require_own_kind
from fine_gui.services.calls import models
from fine_gui.services.calls.trust import trust
from fine_gui.services.judges import improving
from fine_gui.services.judges.improving import Draft
from fine_gui.services.judges.judge_files import is_saved_judge
from fine_gui.services.judges.thresholds import has_scores
from fine_gui.services.review.run_view import load_view
from fine_gui.services.shell_words import typed_name
from fine_gui.services.studies import Study, find_judge, find_run, require_other_file

_LARGEST_CAP = 10**7


def add_flags(parser: ArgumentParser) -> None:
    flags.add_study_and_run(parser)
    parser.add_argument(
        "--judge", metavar="NAME", help="the judge whose errors to learn from (default: the run's)"
    )
    _add_model_flags(parser, "with", "with-", "a chat model that also redrafts the rubric")
    _add_model_flags(parser, "model", "", "the new version's chat model (default: the judge's own)")
    flags.add_ca_flag(parser)
    parser.add_argument("--name", default="", help="the new version's name (default: NAME v2)")
    editing = parser.add_mutually_exclusive_group()
    editing.add_argument("--dry-run", action="store_true", help="show it, and store nothing")
    editing.add_argument("--edit", action="store_true", help="open it in your editor first")
    editing.add_argument(
        "--write-prompt",
        type=flags.path,
        metavar="FILE",
        help="only write it to a file",
    )
    editing.add_argument(
        "--prompt", type=flags.path, metavar="FILE", help="store your edit of such a file instead"
    )


def _add_model_flags(parser: ArgumentParser, flag: str, prefix: str, help_text: str) -> None:
    parser.add_argument(f"--{flag}", metavar="SPEC", help=help_text)
    parser.add_argument(
        f"--{prefix}base-url", dest=f"{flag}_url", default="", metavar="URL", help="its server"
    )
    parser.add_argument(
        f"--{prefix}max-tokens",
        dest=f"{flag}_cap",
        type=flags.count(_LARGEST_CAP),
        metavar="N",
        help="its token cap",
    )
    parser.add_argument(
        f"--{prefix}request",
        dest=f"{flag}_fields",
        action="extend",
        nargs="+",
        default=[],
        metavar="KEY=JSON",
        help="further fields for each request to it",
    )


def _model(options: Namespace, flag: str) -> Endpoint | None:
    spec, url, cap, fields = (vars(options)[flag + end] for end in ("", "_url", "_cap", "_fields"))
    if spec:
        return models.parse_endpoint(spec, url, cap, models.request_from_pairs(fields))
    if url or cap or fields:
        raise FineError(f"A server, a token cap or request fields are given, but no --{flag} SPEC.")
    return None


def handle(options: Namespace) -> int:
    if options.prompt and vars(options)["with"]:
        raise FineError(
            "--prompt stores your file as it is, so leave out --with. To name the new version's "
            "model, give --model."
        )
    edited = _read_prompt(options.prompt) if options.prompt else None
    with opened(options.study) as study:
        run = find_run(study, options.run)
        if options.write_prompt:
            require_other_file(study, options.write_prompt)
            require_own_kind(options.write_prompt, "a judge's prompt", _is_a_prompt)
        draft = _draft(study, run, find_judge(run, options.judge), options)
        for notice in draft.notices:
            warn(notice)
        prompt = draft.new_prompt if edited is None else edited
        new = None
        if options.write_prompt:
            with replacing(options.write_prompt) as scratch:
                scratch.write_bytes(prompt.encode())
        elif options.edit:
            new = _edit_and_save(study, run, draft, options.name)
        elif not options.dry_run:
            new = improving.save_improvement(study, run, draft, prompt, options.name)
        if new and (options.model or not improving.has_own_prompt(draft.judge)):
            trust([new.endpoint])  # the user has just named it
        if options.json:
            print_json(_report(find_run(study, run.id), draft, new, options))
        else:
            _print(find_run(study, run.id), draft, new, options)
    return 0


def _read_prompt(path: Path) -> str:
    text = read_text(path, notify=warn)
    if is_saved_judge(text):
        raise FineError(f"{path} is a saved judge, not a prompt. Give it to `judge --reuse`.")
    if _is_toml(text):
        raise FineError(f"{path} holds TOML. --prompt takes plain text, as --write-prompt writes.")
    return text


def _is_a_prompt(text: str) -> bool:
    has_slot = any(f"{{{slot}}}" in text for slot in ANSWER_SLOTS)
    return (has_slot or is_improved(text)) and not _is_toml(text)


def _is_toml(text: str) -> bool:
    try:
        return bool(tomllib.loads(text))
    except (ValueError, RecursionError):
        return False


def _draft(study: Study, run: Run, judge: Judge, options: Namespace) -> Draft:
    redrafter = _model(options, "with")
    model = _model(options, "model")
    if reason := improving.why_not_improvable(run, judge):
        if model is None and redrafter is None:
            raise FineError(f"{reason} {_other_ways(run, judge, options)}".strip())
        model = model or redrafter
    if redrafter:
        install_local_support([redrafter])
        if notice := improving.sharing_notice(redrafter):
            warn(notice)
    view = load_view(study, run).snapshot()
    try:
        with passing_task() as task:
            return improving.draft_improvement(study, view, judge, redrafter, task, model)
    except improving.NoErrorsYet as error:
        raise FineError(f"{error} {_how_to_find_errors(run, judge, options)}") from None


def _other_ways(run: Run, judge: Judge, options: Namespace) -> str:
    if run.is_control or judge.why_unread:
        return ""
    if judge.is_placeholder:
        return f"For example: {command_for('judge', options.study, run, '--judge', 'words')}"
    name = typed_name(judge)
    new = command_for("improve", options.study, run, "--judge", name, "--model", "PROVIDER/NAME")
    if not has_scores(judge):
        return f"For the new judge: {new}"
    thresholds = command_for("judges", options.study, run, "--judge", name, "--thresholds")
    return f"For the new judge: `{new}`. For the threshold: `{thresholds}`."


def _how_to_find_errors(run: Run, judge: Judge, options: Namespace) -> str:
    name = typed_name(judge)
    if judge.is_trial:
        trial = command_for("judge", options.study, run, "--reuse", name, "--only-labelled")
        return f"To try it on every labelled item: {trial}"
    return f"To list them: {command_for('mistakes', options.study, run, '--judge', name)}"


def _edit_and_save(study: Study, run: Run, draft: Draft, name: str) -> Judge:
    """The file stays if anything goes wrong, so that neither a redraft nor an edit is lost."""
    descriptor, file_name = tempfile.mkstemp(prefix="judge-prompt-", suffix=".txt")
    with os.fdopen(descriptor, "wb") as file:
        file.write(draft.new_prompt.encode())
    path = Path(file_name)
    try:
        _run_editor(path)
        new = improving.save_improvement(study, run, draft, read_text(path, notify=warn), name)
    except FineError as error:
        raise FineError(
            f"{error} Nothing was stored. The prompt is kept in {path}: give it with --prompt."
        ) from error
    path.unlink()
    return new


def _run_editor(path: Path) -> None:
    is_windows = os.name == "nt"
    usual = "notepad" if is_windows else ""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or usual
    if not editor.strip():
        raise FineError("No editor is named in the variable VISUAL or EDITOR.")
    try:
        words = [word.strip('"') for word in shlex.split(editor, posix=not is_windows)]
        subprocess.run([*words, str(path)], check=True)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise FineError(f"The editor “{editor}” failed.") from error


def _report(run: Run, draft: Draft, new: Judge | None, options: Namespace) -> dict[str, Any]:
    prompt = new.template if new else draft.new_prompt
    commands = next_commands(options.study, run, new, Step.TRY) if new else {}
    return {
        "judge": new.name if new else None,
        "made_from": draft.judge.name,
        "model": draft.endpoint.spec,
        "stored": new is not None,
        "errors": draft.errors,
        "examples": [
            {"id": e.item_id, "label": e.label, "error": e.is_error, "excerpt": e.is_excerpt}
            for e in draft.quoted_in(prompt)
        ],
        "redrafted": draft.was_redrafted,
        "old_prompt": draft.old_prompt,
        "prompt": prompt,
        "difference": draft.difference(prompt),
        "notices": draft.notices,
        "next": {step.name.lower(): command for step, command in commands.items()},
    }


def _print(run: Run, draft: Draft, new: Judge | None, options: Namespace) -> None:
    prompt = new.template if new else draft.new_prompt
    for line in draft.difference(prompt).split("\n"):
        say(line)
    say()
    ids = [example.item_id for example in draft.quoted_in(prompt)]
    told = f"“{draft.judge.name}” has {counted(draft.errors, 'known error')}."
    if ids:
        told += f" The new prompt quotes {counted(len(ids), 'labelled item')}: {', '.join(ids)}."
    say(told + (" Its rubric is redrafted." if draft.was_redrafted else ""))
    if new is None:
        say(f"Nothing was stored. {_how_to_store(run, draft, options)}")
        return
    say(f"Stored “{new.name}”, which calls {new.endpoint.description}. Nothing was judged.")
    if new.endpoint.base_url:
        say("Each of its calls sends the quoted answers, notes and guideline to that server.")
    for line in ("", *next_steps(options.study, run, new, Step.TRY)):
        say(line)


def _how_to_store(run: Run, draft: Draft, options: Namespace) -> str:
    if not options.write_prompt:
        return "To store it, leave out --dry-run."
    told = f"Edit {options.write_prompt}. To store it, give --prompt in place of --write-prompt"
    if not vars(options)["with"]:
        return f"{told}."
    if options.model or not improving.why_not_improvable(run, draft.judge):
        return f"{told}, and leave out --with and its settings."
    if options.with_url or options.with_cap or options.with_fields:
        return f"{told}, and --model in place of --with. Drop “with-” from the other flags."
    return f"{told}, and --model in place of --with."


COMMAND = Command(
    key="improve",
    summary="make a new version of a judge's prompt from its errors",
    add_flags=add_flags,
    handle=handle,
    order=165,
)
