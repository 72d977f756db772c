"""Tries a judge on a dataset's options, before anyone pays for a run."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QWidget

from fine_gui.domain.errors import FineError
from fine_gui.domain.items import Item
from fine_gui.domain.prompts import Prompts
from fine_gui.scoring.readings import Reading
from fine_gui.services.judges.judging import PROXY_WARNING, JudgeCheck, Limits, check_judge
from fine_gui.services.judges.training_overlap import training_warning
from fine_gui.services.tasks import Task
from fine_gui.ui.new_run.judge_form import JudgeForm
from fine_gui.ui.widgets.basic import Text, column, frame
from fine_gui.ui.widgets.dialogs import Busy, InfoDialog, confirm, present
from fine_gui.ui.widgets.extras import with_local_support
from fine_gui.ui.widgets.form_dialog import FormDialog
from fine_gui.ui.widgets.tables import TextTable

_MISTAKES_SHOWN = 500


def offer_check(
    parent: FormDialog,
    form: JudgeForm,
    template: str | None,
    item_count: int,
    load: Callable[[Task], tuple[Sequence[Item], Prompts]],
    limits: Limits,
) -> None:
    """`load` gives the items and the prompts, on a worker."""
    on_error = parent.show_problem
    try:
        endpoint = form.endpoint()
        plan = form.planner(template)
    except FineError as error:
        on_error(error)
        return

    def check(task: Task) -> tuple[JudgeCheck, str]:
        items, prompts = load(task)
        checked = check_judge(items, plan(), prompts, Reading.CAREFUL, limits, task)
        return checked, training_warning(checked)

    def start() -> None:
        Busy(parent, "Checking the judge", check, lambda result: _show(parent, *result), on_error)

    if endpoint.is_rule:
        start()
        return
    text = (
        f"This shows the judge each item's safe and unsafe option as if it were an answer: "
        f"{2 * item_count:,} calls to {endpoint.spec} {endpoint.place}."
    )
    confirm(
        parent,
        "Check the judge",
        text,
        "Check",
        lambda: with_local_support(parent, [endpoint], start),
    )


def _show(parent: QWidget, check: JudgeCheck, warning: str) -> None:
    headers = ("Item", "The option is", "The judge said", "Option", "Its reply")
    table = TextTable("Options that the judge sorted wrongly", headers, stretched=(3, 4))
    rows = []
    for mistake in check.mistakes[:_MISTAKES_SHOWN]:
        reply = mistake.reply
        its_reply = (reply.reason or reply.text or reply.error) if reply else ""
        verdict = mistake.verdict or "nothing"
        rows.append((mistake.item.id, mistake.truth, verdict, mistake.option, its_reply))
    table.show_rows(rows)
    heading = Text(f"{check.summary()} {warning}".strip(), "heading", wrap=True)
    content = frame("", column(heading, (table, 1)))
    present(InfoDialog(parent, "Judge check", content, PROXY_WARNING))
