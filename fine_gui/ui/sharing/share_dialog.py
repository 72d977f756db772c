"""Asks who is to label what, and writes a labelling page for each of them."""

from PySide6.QtWidgets import QLineEdit, QSpinBox

from fine_gui.domain.errors import FineError
from fine_gui.services.shares.sharing import ShareRequest
from fine_gui.services.shares.sources import Offer, Source
from fine_gui.ui.context import WindowContext
from fine_gui.ui.sharing.pages_dialog import NamesField, PagesDialog
from fine_gui.ui.sharing.wording import Amount, who_gets_what
from fine_gui.ui.widgets.basic import STRETCH, Picker, Text, column, row
from fine_gui.ui.widgets.form_dialog import form
from fine_gui.ui.widgets.theme import Tone

_WHAT_A_PAGE_IS = (
    "Each person gets one file, which opens in a browser, on a phone too. They install nothing, "
    "and see no verdict and nobody else's label."
)
_ORDER_OF_NAMES = "Name first whoever is surest to answer: their labels count first."
_NAMES_ARE_KEPT = "Their labels will be saved under these names."
_OVERLAPS = (
    ("None: each item goes to one person", 0.0),
    ("1 item in 10 goes to everyone", 0.1),
    ("1 item in 5 goes to everyone", 0.2),
    ("Half of the items go to everyone", 0.5),
    ("Every item goes to everyone", 1.0),
)
_NO_SENDER = "Your name, which the pages then show (optional)"
_WHY_OVERLAP = "Items that everyone labels show how well people agree."


class ShareDialog(PagesDialog):
    def __init__(self, context: WindowContext, offer: Offer) -> None:
        super().__init__(context, "Share on labelling pages", "Write the pages")
        self.people = NamesField()
        self.people.setAccessibleName("People")
        self.what = Picker("What to share")
        self.what.offer((source.caption, source) for source in offer.sources)
        self.count = QSpinBox(minimum=1)
        self.count.setAccessibleName("How many items")
        self.overlap = Picker("Overlap")
        self.overlap.offer(_OVERLAPS)
        self.send_to = QLineEdit(self._sender(), placeholderText=_NO_SENDER)
        self.remark = Text(wrap=True)
        self.remark.say(offer.remark, Tone.WARNING)
        self.outlook = Text(role="heading", wrap=True)
        self._about_people = Text(role="muted", wrap=True)
        self._about_count = Text(role="muted", wrap=True)
        fields = form(
            ("People", column(self.people, self._about_people, gap=2)),
            ("What", self.what),
            ("How many", row(self.count, (self._about_count, 1))),
            ("Overlap", column(self.overlap, Text(_WHY_OVERLAP, "muted", wrap=True), gap=2)),
            ("Labels go to", self.send_to),
            ("Folder", self._folder_row),
        )
        self.lay_out(Text(_WHAT_A_PAGE_IS, wrap=True), self.remark, fields, self.outlook, STRETCH)
        self.remark.setVisible(bool(offer.remark))
        self.what.currentIndexChanged.connect(self._show_source)
        self.people.textChanged.connect(self._explain)
        self.count.valueChanged.connect(self._explain)
        self.overlap.currentIndexChanged.connect(self._explain)
        self._show_source()
        self.people.setFocus()

    @property
    def _source(self) -> Source:
        source: Source = self.what.value
        return source

    @property
    def _overlap(self) -> float:
        return self.overlap.value if len(self.people.names) > 1 else 0.0

    @property
    def _has_usual_count(self) -> bool:
        return self.count.value() == self._source.usual_count

    def _show_source(self) -> None:
        source = self._source
        self.count.setMaximum(max(source.most, source.usual_count))
        self.count.setValue(source.usual_count)
        self._about_people.setText(_NAMES_ARE_KEPT if source.positions else _ORDER_OF_NAMES)
        self._explain()

    def _explain(self) -> None:
        source = self._source
        names = self.people.names
        if self._has_usual_count:
            self._about_count.setText(f"That is {source.meaning_of_count}.")
        elif source.positions:
            self._about_count.setText("They are taken from the top of the list.")
        else:
            self._about_count.setText(f"{source.usual_count:,} would be {source.meaning_of_count}.")
        self.overlap.setEnabled(len(names) != 1)
        self.start.setEnabled(bool(names))
        self.problem.hide()
        if not names:
            self.outlook.setText("Name the people who are to label.")
            return
        count = self.count.value()
        amount = Amount.EXACT
        if source.listed:
            try:
                count = min(count, source.listed.count_for(names))
            except FineError as refusal:
                self.outlook.setText(str(refusal))
                self.start.setEnabled(False)
                return
        elif count > source.usual_count:  # the audit may not have so many to deal
            amount = Amount.AT_MOST
        elif source.is_forecast and self._has_usual_count:
            amount = Amount.FORECAST
        self.outlook.setText(who_gets_what(names, count, self._overlap, amount))

    def submit(self) -> None:
        source = self._source
        leaves_it_to_the_audit = self._has_usual_count and source.positions is None
        request = ShareRequest(
            folder=self._chosen_folder(),
            people=self.people.names,
            author=self._context.workspace.annotator,
            sender=self.send_to.text().strip(),
            overlap=self._overlap,
            count=None if leaves_it_to_the_audit else self.count.value(),
        )
        self._write(lambda study, view, task: source.share(study, view, request, task))
