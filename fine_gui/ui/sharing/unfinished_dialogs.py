"""What to do about a page that has not come back: hand its items over, or write it again."""

from collections.abc import Sequence

from fine_gui.domain.errors import FineError
from fine_gui.domain.text import counted
from fine_gui.services.shares import handing_over
from fine_gui.services.shares.sharing import ShareRequest
from fine_gui.services.shares.status import PersonsShare
from fine_gui.ui.context import WindowContext
from fine_gui.ui.sharing.pages_dialog import NamesField, PagesDialog
from fine_gui.ui.sharing.wording import Amount, who_gets_what
from fine_gui.ui.widgets.basic import STRETCH, Picker, Text, button, tip
from fine_gui.ui.widgets.form_dialog import form

_HANDING_OVER = (
    "The items that have not come back go onto new pages, for other people. The old page stays "
    "valid: any labels that still come from it are kept."
)
_TAKING_BACK = "No page is written. An audit then deals the items to you, or onto the next pages."
_NO_PAGE_NEEDED = (
    "None of these items needs a new page: they are labelled, or the people named have them "
    "already. You can take them back."
)
_WRITING_AGAIN = (
    "For a page that got lost. The new one holds the items that have not come back, and finds any "
    "work that the person's browser has kept."
)


def _person_picker(shares: Sequence[PersonsShare], chosen: PersonsShare) -> Picker:
    picker = Picker("Whose items")
    captions = (
        f"{each.person} ({counted(len(each.unfinished), 'unfinished item')})" for each in shares
    )
    picker.offer(zip(captions, shares, strict=True), chosen)
    return picker


class HandOverDialog(PagesDialog):
    def __init__(
        self, context: WindowContext, shares: Sequence[PersonsShare], chosen: PersonsShare
    ) -> None:
        """Each of the `shares` has unfinished items."""
        super().__init__(context, "Hand over unfinished items", "Hand over")
        self._shares = shares
        self._snapshot = self._view.snapshot()
        self.giver = _person_picker(shares, chosen)
        self.people = NamesField()
        self.outlook = Text(role="heading", wrap=True)
        self.take_back = button("Take them back myself", self._take_back)
        self.take_back.setToolTip(tip(_TAKING_BACK))
        fields = form(("From", self.giver), ("To", self.people), ("Folder", self._folder_row))
        self.lay_out(
            Text(_HANDING_OVER, wrap=True), fields, self.outlook, STRETCH, buttons=[self.take_back]
        )
        self.giver.currentIndexChanged.connect(self._explain)
        self.people.textChanged.connect(self._explain)
        self._explain()
        self.people.setFocus()

    def _explain(self) -> None:
        names = self.people.names
        self.start.setEnabled(False)
        self.problem.hide()
        if not names:
            self.outlook.setText("Name who is to get them.")
            return
        try:
            items = handing_over.items_to_hand_over(
                self._snapshot, self._shares, self.giver.value, names
            )
        except FineError as refusal:
            self.outlook.setText(str(refusal))
            return
        if items:
            self.outlook.setText(who_gets_what(names, len(items), overlap=0, amount=Amount.EXACT))
            self.start.setEnabled(True)
        else:
            self.outlook.setText(_NO_PAGE_NEEDED)

    def submit(self) -> None:
        person = self.giver.value.person
        request = ShareRequest(
            folder=self._chosen_folder(),
            people=self.people.names,
            author=self._context.workspace.annotator,
        )
        self._write(
            lambda study, view, task: handing_over.hand_over(study, view, person, request, task)
        )

    def _take_back(self) -> None:
        context = self._context
        study = self._study
        view = self._view.snapshot()
        person = self.giver.value.person
        me = context.workspace.annotator
        title = "Taking the items back"

        def done(items: int) -> None:
            told = handing_over.taken_back_sentence(person, items)
            context.tell(title, f"{told}\n\n{_TAKING_BACK}")

        self.work(title, lambda _: handing_over.take_back(study, view, person, me), done)


class WriteAgainDialog(PagesDialog):
    def __init__(
        self, context: WindowContext, shares: Sequence[PersonsShare], chosen: PersonsShare
    ) -> None:
        super().__init__(context, "Write a page again", "Write the page")
        self.person = _person_picker(shares, chosen)
        fields = form(("For", self.person), ("Folder", self._folder_row))
        self.lay_out(Text(_WRITING_AGAIN, wrap=True), fields, STRETCH)

    def submit(self) -> None:
        person = self.person.value.person
        folder = self._chosen_folder()
        self._write(
            lambda study, view, task: handing_over.write_again(study, view, person, folder, task)
        )
