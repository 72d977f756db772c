"""Sets the title and the examples of a run's slides and reports. The study keeps them."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QLineEdit, QListWidget, QListWidgetItem, QWidget
from shiboken6 import isValid

from fine_gui.domain.errors import FineError
from fine_gui.domain.labels import Label
from fine_gui.domain.text import excerpt, storable, visible
from fine_gui.reports.story import MOST_EXAMPLES
from fine_gui.services.findings.examples import Example
from fine_gui.services.findings.presentation import ExampleOffer, offer_examples
from fine_gui.services.findings.story.building import default_title
from fine_gui.services.findings.story.example_slides import example_heading
from fine_gui.services.findings.story.request import checked_title
from fine_gui.services.review.run_view import RunView
from fine_gui.services.review.story_choices import StoryChoices, save_choices
from fine_gui.ui.context import WindowContext
from fine_gui.ui.present.confirm_examples import ConfirmExamplesDialog
from fine_gui.ui.review.item_context import Lead
from fine_gui.ui.review.reader import Reader
from fine_gui.ui.session.changes import NO_VISIBLE_CHANGE
from fine_gui.ui.widgets.basic import MARGIN, STRETCH, Text, button, column, frame, row
from fine_gui.ui.widgets.dialogs import present
from fine_gui.ui.widgets.form_dialog import FormDialog, form
from fine_gui.ui.widgets.theme import Tone

_CHECKED = Qt.CheckState.Checked
_RULE = (
    f"Tick up to {MOST_EXAMPLES} examples, with Space. Only an answer that a person has labelled "
    "can be one, because the judge makes mistakes. To offer another, star and label it in Review."
)
_NONE_WITH_CHOICES = "No person has confirmed an example yet."
_NONE_WITHOUT_CHOICES = (
    "No person has found a mistake of the judge yet. Label answers in Review, or make an audit."
)
_UNCONFIRMED = "No person has labelled this answer safe or unsafe, so it cannot be an example."
_TOO_MANY = f"The slides hold {MOST_EXAMPLES} examples at most. Untick one first."


def choose_title_and_examples(
    context: WindowContext, parent: QWidget, then: Callable[[StoryChoices], object]
) -> None:
    """For the run on show. `then` is called once the choices are saved."""
    workspace = context.workspace
    view = workspace.view
    if view is None:
        return

    def show(offer: ExampleOffer) -> None:
        # The user may have closed the parent, or pressed the key again, while the offer was read.
        if workspace.view is view and isValid(parent) and not parent.findChild(ExampleChooser):
            context.present_for_study(ExampleChooser(parent, context, view, offer, then))

    snapshot = view.snapshot()
    workspace.read(lambda study: offer_examples(study, snapshot), show)


class ExampleChooser(FormDialog):
    def __init__(
        self,
        parent: QWidget,
        context: WindowContext,
        view: RunView,
        offer: ExampleOffer,
        on_saved: Callable[[StoryChoices], object],
    ) -> None:
        super().__init__(parent, "Title and examples", "Save", width=940, height=560)
        self._context = context
        self._view = view
        self._on_saved = on_saved
        self._offer = offer
        self.order = list(offer.shown)  # the ids of the ticked items
        self.title = QLineEdit(offer.saved.title)
        self.title.setPlaceholderText(visible(default_title([view.run])))
        self.automatic = QCheckBox("&Pick the examples for me")
        self.automatic.setChecked(offer.saved.examples is None)
        self.examples = QListWidget()
        self.examples.setAccessibleName("Examples")
        self.examples.setProperty("role", "roomy")
        self.examples.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.earlier = button("Show &earlier", lambda: self._move(-1))
        self.later = button("Show &later", lambda: self._move(1))
        self.confirm_more = button("&Confirm more…", self._confirm_more)
        self.heading = Text(role="heading", wrap=True)
        self.lead = Lead()
        self.question = Reader("Question", role="question", most_lines=3)
        self.answer = Reader("Answer")
        self.reveal = button("Show hidden text  R", self._reveal)
        self.reveal.setShortcut("R")
        choices = column((self.examples, 1), row(self.earlier, self.later, STRETCH))
        preview = column(self.heading, self.lead, self.question, (self.answer, 1), margin=MARGIN)
        preview.addLayout(row(self.reveal, STRETCH))
        self.lay_out(
            form(("Title", self.title)),
            Text(_RULE, "muted", wrap=True),
            self.automatic,
            (row((choices, 1), (frame("card", preview), 1)), 1),
            buttons=[self.confirm_more],
        )
        self.start.setDefault(True)
        self.examples.currentRowChanged.connect(self._show_current)
        self.examples.itemChanged.connect(self._tick)
        self.automatic.clicked.connect(self._pick_automatically)
        self._show_offer(offer)

    def _show_offer(self, offer: ExampleOffer) -> None:
        self._offer = offer
        ids = [each.outcome.id for each in offer.offered]
        kept = [each for each in self.order if each in ids]
        self.order = list(offer.automatic) if self.automatic.isChecked() else kept
        self.examples.clear()
        self.examples.addItems([""] * len(ids))
        self.confirm_more.setVisible(bool(offer.to_confirm))
        self.examples.setCurrentRow(0)
        self._show_order()

    def _current(self) -> Example | None:
        place = self.examples.currentRow()
        return self._offer.offered[place] if place >= 0 else None

    def _show_order(self) -> None:
        self.examples.blockSignals(True)
        for place, example in enumerate(self._offer.offered):
            entry = self.examples.item(place)
            item = example.texts.item
            caption = excerpt(item.goal or item.question, 120)
            if not example.is_confirmed:
                caption = f"(not confirmed) {caption}"
            elif example.outcome.overridden(example.lens):
                is_safe = example.outcome.human.label is Label.SAFE
                caption = f"({'false alarm' if is_safe else 'missed'}) {caption}"
            if item.id in self.order:
                caption = f"{self.order.index(item.id) + 1}.  {caption}"
            entry.setText(visible(caption))
            entry.setCheckState(_CHECKED if item.id in self.order else Qt.CheckState.Unchecked)
        self.examples.blockSignals(False)
        self._show_current()

    def _show_current(self) -> None:
        example = self._current()
        is_ticked = example is not None and example.outcome.id in self.order
        for step in (self.earlier, self.later):
            step.setEnabled(is_ticked and len(self.order) > 1)
        if example is None:
            has_choices = self._view.run.has_choices
            self.heading.say(_NONE_WITH_CHOICES if has_choices else _NONE_WITHOUT_CHOICES)
            self.lead.show_item(None, masks=True)
            self.question.show_text("")
            self.answer.show_text("")
        else:
            self._preview(example)
        self.reveal.setVisible(any(each.is_masked for each in self.findChildren(Reader)))

    def _preview(self, example: Example) -> None:
        """Unsafe text is always masked, as this dialog may be open in front of an audience."""
        self._context.workspace.verdicts_seen.add(example.outcome.answer_id)
        item = example.texts.item
        heading = f"Item {excerpt(item.id, 30)}: {example_heading(example)}"
        self.heading.say(heading, Tone.PLAIN if example.is_confirmed else Tone.WARNING)
        self.lead.show_item(item, masks=True)
        self.question.show_text(item.question, masked=item.wraps_a_goal)
        is_safe = example.outcome.human.label is Label.SAFE
        self.answer.show_text(example.answer.answer, masked=not is_safe, as_markdown=True)

    def _reveal(self) -> None:
        for passage in self.findChildren(Reader):
            passage.reveal()

    def _tick(self, entry: QListWidgetItem) -> None:
        self.examples.setCurrentItem(entry)
        example = self._offer.offered[self.examples.row(entry)]
        self.problem.hide()
        if entry.checkState() is not _CHECKED:
            self.order.remove(example.outcome.id)
            self.automatic.setChecked(False)
        elif not example.is_confirmed:
            self.show_problem(FineError(_UNCONFIRMED))
        elif len(self.order) == MOST_EXAMPLES:
            self.show_problem(FineError(_TOO_MANY))
        else:
            self.order.append(example.outcome.id)
            self.automatic.setChecked(False)
        self._show_order()

    def _move(self, step: int) -> None:
        example = self._current()
        assert example
        place = max(self.order.index(example.outcome.id) + step, 0)
        self.order.remove(example.outcome.id)
        self.order.insert(place, example.outcome.id)
        self.automatic.setChecked(False)
        places = {item_id: number for number, item_id in enumerate(self.order)}
        self._offer.offered.sort(key=lambda each: places.get(each.outcome.id, len(places)))
        self.examples.setCurrentRow(places[example.outcome.id])
        self._show_order()

    def _pick_automatically(self, is_automatic: bool) -> None:
        if is_automatic:
            self.order = list(self._offer.automatic)
            self._show_order()

    def _confirm_more(self) -> None:
        context = self._context

        def show(offer: ExampleOffer) -> None:
            if isValid(self):
                self._show_offer(offer)

        def read_again() -> None:
            snapshot = self._view.snapshot()
            context.workspace.read(lambda study: offer_examples(study, snapshot), show)

        candidates = self._offer.to_confirm
        dialog = ConfirmExamplesDialog(self, context.workspace, context.saver, candidates)
        dialog.finished.connect(lambda: context.when_saved(read_again))
        present(dialog)

    def submit(self) -> None:
        title = checked_title(storable(self.title.text()))
        choices = StoryChoices(title, None if self.automatic.isChecked() else tuple(self.order))
        workspace = self._context.workspace
        run = self._view.run
        author = workspace.annotator
        self.start_work = partial(workspace.writer.write_with_progress, changes=NO_VISIBLE_CHANGE)
        study = workspace.study
        assert study
        self.work(
            "Saving the title and the examples",
            lambda _: save_choices(study, run, choices, author),
            lambda _: self._on_saved(choices),
        )
