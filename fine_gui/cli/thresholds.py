"""Prints a judge's errors against its threshold, for `fine-gui judges`."""

from fine_gui.cli.output import command_line, print_json, print_table, say
from fine_gui.domain.errors import FineError
from fine_gui.domain.value_meanings import Cutoff, every_digit
from fine_gui.scoring.thresholds import ThresholdPoint, best_balance
from fine_gui.services.judges.threshold_wording import (
    BEST_BALANCE,
    THRESHOLD_COLUMNS,
    balance_sentences,
    basis_sentences,
    cells_of,
    rule_caption,
    thresholds_report,
)
from fine_gui.services.judges.thresholds import (
    Thresholds,
    has_scores,
    load_thresholds,
    require_usable,
)
from fine_gui.services.review.run_view import Snapshot
from fine_gui.services.shell_words import typed_name
from fine_gui.services.studies import Study

_MOST_ROWS = 20


def require_thresholds(study: Study, view: Snapshot) -> Thresholds:
    found = load_thresholds(study, view, _MOST_ROWS)
    if found:
        return found
    told = f"“{view.judge.name}” has given these answers no scores, so it takes no threshold."
    if view.judge.is_placeholder:
        told = f"The run “{view.run.name}” was imported without verdicts or scores."
    scored = filter(has_scores, view.run.judges)
    others = [f"“{judge.name}”" for judge in scored if judge != view.judge]
    raise FineError(f"{told} Try --judge with {' or '.join(others)}." if others else told)


def is_high_safe(found: Thresholds, high_is: str | None) -> bool:
    """`high_is` is "safe" or "unsafe", where the user has said so."""
    if high_is:
        return high_is == "safe"
    if found.high_is_safe is None:  # a wrong guess would invert the run's score
        raise FineError(
            f"Are high scores of “{found.judge.name}” unsafe or safe? Give `fine-gui judges` "
            "--high-is unsafe or --high-is safe."
        )
    return found.high_is_safe


def show_thresholds(
    study: Study, view: Snapshot, as_json: bool, high_is: str | None = None
) -> None:
    """For the judge of the view."""
    found = require_thresholds(study, view)
    high_is_safe = is_high_safe(found, high_is)
    require_usable(found.judge, Cutoff(found.steps[0], high_is_safe))
    points = found.points(high_is_safe)
    best = best_balance(points)
    command = _command_to_set(study, found, high_is_safe, best)
    if as_json:
        print_json({**thresholds_report(found, high_is_safe), "command": command})
        return

    width = len(THRESHOLD_COLUMNS) if found.labels else 2
    rows = [tuple(THRESHOLD_COLUMNS)]
    is_current_listed = found.current.threshold is not None and high_is_safe == found.high_is_safe
    for step, point in zip(found.steps, points, strict=True):
        marks = []
        if is_current_listed and step == found.current.threshold:
            marks.append("current")
        if point is best:
            marks.append("best balance")
        name = f"{every_digit(step)} ({', '.join(marks)})" if marks else every_digit(step)
        rows.append((name, *cells_of(point, found)))
    if not is_current_listed:
        rows.append(("current", *cells_of(found.current, found)))
    say(f"{found.judge.name}: a score is {rule_caption(found, high_is_safe)} the threshold.")
    print_table([row[:width] for row in rows])
    print()
    say(basis_sentences(found))
    if no_gain := balance_sentences(found, high_is_safe):
        say(no_gain)
    print()
    for heading, meaning in list(THRESHOLD_COLUMNS.items())[1:width]:
        say(f"{heading}: {meaning}")
    if best:
        say(f"Best balance: {BEST_BALANCE}")
    print()
    say("To add a version with another threshold, which makes no call:")
    say(f"  {command}")


def _command_to_set(
    study: Study, found: Thresholds, high_is_safe: bool, best: ThresholdPoint | None
) -> str:
    example = found.steps[len(found.steps) // 2]
    if best and best.threshold is not None:
        example = best.threshold
    run = typed_name(found.run)
    judge = typed_name(found.judge)
    words = ["judges", study.location, "--run", run, "--judge", judge]
    if high_is_safe != found.high_is_safe:
        words += ["--high-is", "safe" if high_is_safe else "unsafe"]
    return command_line(*words, f"--set-threshold={every_digit(example)}")
