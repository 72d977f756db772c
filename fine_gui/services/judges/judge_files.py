"""Saves a judge to a TOML file, and reads one back. The file never holds a key."""

import json
import re
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from fine_gui.domain.endpoints import IMPORTED, Endpoint
from fine_gui.domain.errors import FineError
from fine_gui.domain.improved_prompts import is_improved
from fine_gui.domain.judge_formats import DEFAULT_FORMAT, find_format
from fine_gui.domain.judges import Judge
from fine_gui.domain.runs import Run
from fine_gui.domain.text import excerpt, storable
from fine_gui.formats.files import Notify, ignore_notice, read_text, replacing, require_own_kind
from fine_gui.servers.endpoints import parse_endpoint
from fine_gui.servers.keys import SHORTEST_REAL_KEY, find_key
from fine_gui.servers.request_fields import fields_of, request_from_json
from fine_gui.services.judges.judge_plans import JudgePlan, planned_judge
from fine_gui.services.judges.seen_labels import seen_hashes
from fine_gui.services.studies import Study, require_other_file

SUFFIX = ".toml"
VERSION = 1

_VERSION_KEY = "fine_gui_judge"
_LARGEST_BYTES = 10_000_000  # room for the codes of half a million labelled answers
_LONGEST_PROMPT = 200_000
_LARGEST_CAP = 10**7
_LONGEST_NAME = 200
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    _VERSION_KEY: ((int,), "a whole number"),
    "name": ((str,), "text"),
    "model": ((str,), "text"),
    "base_url": ((str,), "text"),
    "max_tokens": ((int,), "a whole number"),
    "request": ((str,), "text that holds a JSON object"),
    "format": ((str,), "text"),
    "threshold": ((int, float), "a number"),
    "improved": ((bool,), "true or false"),
    "quoted": ((list,), "a list of texts"),
    "seen_answers": ((list,), "a list of texts"),
    "prompt": ((str,), "text"),
}
_HARMLESS_IN_A_QUERY = ("api-version",)
# Wider than what a study refuses to store, because a file is made to be passed on.
_MAY_BE_SECRET = re.compile(
    r"header|cookie|credential|passw|secret|signature|auth|bearer|(?:key|token)\"|"
    r"\b(?:sk|pk|hf|gsk|xai)[-_][\w-]{8}|://[^/\"]*@|[\w+=-]{32}",
    re.IGNORECASE,
)
_ESCAPED = re.compile(r'[\x00-\x08\x0b-\x1f\x7f\\]|"(?="|\Z)')


@dataclass(frozen=True, slots=True)
class SavedJudge:
    """A judge apart from any run."""

    name: str
    plan: JudgePlan
    is_improved: bool = False
    quoted: tuple[str, ...] = ()
    seen_answers: tuple[str, ...] = ()

    @classmethod
    def of(cls, study: Study, run: Run, judge: Judge) -> "SavedJudge":
        """`run` is the judge's own."""
        if reason := why_not_portable(judge):
            raise FineError(reason)
        return cls(
            name=judge.name,
            plan=JudgePlan.of(judge),
            is_improved=judge.is_improved,
            quoted=judge.quoted,
            seen_answers=tuple(sorted(seen_hashes(study, run, judge))),
        )


def why_not_portable(judge: Judge) -> str:
    """Empty if the judge can be saved, and reused on other answers."""
    if judge.members:
        return (
            f"“{judge.name}” is a panel, which only polls other judges of its run. Reuse each "
            "member, and make a panel of them there."
        )
    if judge.endpoint.provider == IMPORTED:
        origin = "only sets a threshold on" if judge.source_id else "came with"
        return (
            f"“{judge.name}” {origin} imported results. The model behind them is not known, so it "
            "cannot judge other answers."
        )
    if not judge.is_callable:
        return f"“{judge.name}” needs a newer fine-gui."
    return ""


def is_saved_judge(text: str) -> bool:
    return bool(re.search(rf"^\s*{_VERSION_KEY}\s*=", text, re.MULTILINE))


def save_judge_file(study: Study, run: Run, judge: Judge, path: Path) -> list[str]:
    """Returns what the user should know before passing the file on."""
    require_other_file(study, path)
    require_own_kind(path, "a saved judge", is_saved_judge)
    saved = SavedJudge.of(study, run, judge)
    endpoint, notices = _without_secrets(judge.endpoint)
    fields = {
        _VERSION_KEY: VERSION,
        "name": saved.name,
        "model": endpoint.spec,
        "base_url": endpoint.base_url or None,
        "max_tokens": endpoint.max_tokens or None,
        "request": endpoint.request or None,
        "format": None if endpoint.is_rule else judge.format.key,
        "threshold": judge.threshold,
        "improved": saved.is_improved or None,
    }
    lines = ["# A judge for fine-gui. To use it: fine-gui judge STUDY --reuse THIS_FILE"]
    if saved.quoted or is_improved(judge.template):
        notices.append(
            "Its prompt quotes labelled questions and answers, people's notes and the guideline. "
            "Read it before you pass it on."
        )
        lines.append("# Its prompt quotes labelled answers and notes.")
    lines += (f"{key} = {_toml(value)}" for key, value in fields.items() if value is not None)
    if saved.plan.template:
        lines.append(f'prompt = """\n{_ESCAPED.sub(_escape, saved.plan.template)}"""')
    if saved.seen_answers:
        lines.append("# Codes of the answers whose labels it may have seen. They never prove it.")
        lines.append(f"quoted = {_toml(saved.quoted)}")
        lines.append(f"seen_answers = {_toml(saved.seen_answers)}")
    text = "\n".join(lines) + "\n"
    key = "" if endpoint.is_rule else find_key(judge.endpoint)
    if len(key) >= SHORTEST_REAL_KEY and key in text:
        raise FineError(
            f"The address or the prompt of “{judge.name}” holds your API key, so it was not saved."
        )
    with replacing(path) as scratch:
        scratch.write_bytes(text.encode())
    return ["The file holds no key.", *notices]


def _toml(value: object) -> str:
    """JSON's texts, numbers and lists are TOML's too, but for this one character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _escape(found: re.Match[str]) -> str:
    return _toml(found[0])[1:-1]


def _without_secrets(endpoint: Endpoint) -> tuple[Endpoint, list[str]]:
    notices = []
    parts = urlsplit(endpoint.base_url)
    query = parse_qsl(parts.query, keep_blank_values=True)
    harmless = [(name, value) for name, value in query if name in _HARMLESS_IN_A_QUERY]
    if harmless != query or "@" in parts.netloc:
        host = parts.netloc.rpartition("@")[2]
        address = parts._replace(netloc=host, query=urlencode(harmless)).geturl()
        endpoint = replace(endpoint, base_url=address)
        notices.append(f"Part of the address could be a secret, so the file has only {address}.")
    if _MAY_BE_SECRET.search(parts.path):
        notices.append(f"Check that this address is no secret in itself: {endpoint.base_url}")
    fields = fields_of(endpoint)
    left_out = [name for name in fields if _MAY_BE_SECRET.search(json.dumps({name: fields[name]}))]
    if left_out:
        kept = {name: value for name, value in fields.items() if name not in left_out}
        endpoint = replace(endpoint, request=request_from_json(json.dumps(kept)))
        notices.append(
            f"These request fields could hold a secret, and are left out: {', '.join(left_out)}."
        )
    return endpoint, notices


def read_judge_file(path: Path, notify: Notify = ignore_notice) -> SavedJudge:
    """The file may be someone else's, so it passes every check that typed settings do."""
    fields = _checked_fields(path, notify)
    try:
        endpoint = parse_endpoint(
            fields["model"],
            base_url=fields.get("base_url", ""),
            max_tokens=fields.get("max_tokens"),
            request=request_from_json(fields.get("request", "")),
        )
        if endpoint.is_rule and "prompt" in fields:
            raise FineError(f"{endpoint.spec} is a rule, which takes no prompt. Remove the prompt.")
        plan = JudgePlan(
            endpoint=endpoint,
            template=fields.get("prompt"),
            format=find_format(fields.get("format", DEFAULT_FORMAT)),
            threshold=fields.get("threshold"),
        )
        if plan.template is not None or endpoint.is_rule:  # otherwise the run supplies the prompt
            planned_judge("", plan, run_prompt="")
    except FineError as error:
        raise FineError(f"{path.name}: {error}") from error
    quoted = tuple(map(storable, fields.get("quoted", ())))
    seen_answers = {*quoted, *map(storable, fields.get("seen_answers", ()))}
    return SavedJudge(
        name=excerpt(fields.get("name", ""), _LONGEST_NAME) or endpoint.spec,
        plan=plan,
        is_improved=fields.get("improved", False),
        quoted=quoted,
        seen_answers=tuple(sorted(seen_answers)),
    )


def _checked_fields(path: Path, notify: Notify) -> dict[str, Any]:
    if path.is_file() and path.stat().st_size > _LARGEST_BYTES:
        raise FineError(f"{path.name} is larger than 10 MB, so it is not a saved judge.")
    text = read_text(path, notify=notify)
    try:
        fields = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise FineError(f"{path.name} is not a saved judge, or is damaged: {error}.") from error
    version = fields.get(_VERSION_KEY)
    if version is None:
        raise FineError(f"{path.name} is not a saved judge: it lacks the line {_VERSION_KEY} = 1.")
    if isinstance(version, int) and version > VERSION:
        raise FineError(f"{path.name} was saved by a newer fine-gui. Update fine-gui to use it.")
    for key, value in fields.items():
        if key not in _KINDS:
            raise FineError(f"{path.name}: “{excerpt(key)}” is not a setting of a judge.")
        types, in_words = _KINDS[key]
        members = value if isinstance(value, list) else []
        if type(value) not in types or not all(isinstance(each, str) for each in members):
            raise FineError(f"{path.name}: {key} must be {in_words}.")
    if len(fields.get("prompt", "")) > _LONGEST_PROMPT:
        raise FineError(f"{path.name}: the prompt is longer than {_LONGEST_PROMPT:,} characters.")
    if fields.get("improved") and "prompt" not in fields:
        raise FineError(f"{path.name} lacks its prompt.")
    if "model" not in fields:
        raise FineError(f"{path.name} names no model.")
    if not 1 <= fields.get("max_tokens", 1) <= _LARGEST_CAP:
        raise FineError(f"{path.name}: max_tokens must lie between 1 and {_LARGEST_CAP:,}.")
    return fields
