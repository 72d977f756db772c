"""Chooses a model, as the tested one or as a judge."""

from collections.abc import Callable

from PySide6.QtCore import QStringListModel, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QCompleter,
    QFrame,
    QLineEdit,
    QSpinBox,
)

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.errors import Cancelled, FineError
from fine_gui.domain.judge_kinds import JUDGE_KINDS
from fine_gui.domain.text import counted
from fine_gui.services.calls import models
from fine_gui.services.calls.models import PROVIDERS, HttpProvider, Provider
from fine_gui.services.tasks import Task
from fine_gui.ui.new_run.parts import Fields, explained
from fine_gui.ui.new_run.provider_choices import (
    NO_KEY_YET,
    key_source,
    kind_choices,
    note_key_in_keyring,
    providers_with_keys,
)
from fine_gui.ui.new_run.wording import for_a_form
from fine_gui.ui.settings import recall, recall_number, remember
from fine_gui.ui.widgets.basic import MARGIN, STRETCH, Picker, Text, button, column, frame, row, tip
from fine_gui.ui.widgets.dialogs import Busy, describe
from fine_gui.ui.widgets.theme import Tone

_CAP_MEANING = "The longest reply allowed. A token is about three quarters of a word."
_REQUEST_MEANING = 'Sent with every call and kept with the run, as in {"reasoning_effort": "low"}.'
_NARROW_CAPTIONS = 70


class ModelForm(QFrame):
    """Its kind is a provider's key or, for a judge, the key of a rule that needs no model."""

    changed = Signal()
    check_requested = Signal()

    def __init__(
        self, is_judge: bool, role: str = "", offers_phrases: bool = True, is_brief: bool = False
    ) -> None:
        """A brief form shows only what must be filled in. Its dialog places its `settings`."""
        super().__init__()
        self._is_judge = is_judge
        self._is_brief = is_brief
        self._is_unfolded = not is_brief
        self._is_an_addition = False  # it stands under another form, which has said the basics
        self._settings_group = "judge" if is_judge else "model"

        self.kind = Picker("", 27 if is_brief else 8)
        choices = kind_choices(with_rules=is_judge and offers_phrases)
        self.kind.offer(choices, recall(f"{self._settings_group}/kind"))
        self.base_url = QLineEdit()
        self._addresses = QStringListModel(self)
        self.base_url.setCompleter(QCompleter(self._addresses, self))
        self.key = QLineEdit()
        self.key.setEchoMode(QLineEdit.EchoMode.Password)
        self.keep_key = QCheckBox("Keep in keyring")
        self.keep_key.setToolTip(
            tip("Saves the key in this computer's store for passwords. A study never holds one.")
        )
        self.name = QComboBox(editable=True, minimumContentsLength=10)
        self.name.setSizeAdjustPolicy(self.kind.sizeAdjustPolicy())
        if typed := self.name.lineEdit():
            typed.setPlaceholderText("The model's name")
        self.test = button("Test connection", self._test_connection)
        self.test.setToolTip(tip("Asks the server for its list of models. That costs nothing."))
        self.max_tokens = QSpinBox(minimum=1, maximum=10**7)
        self.request = QLineEdit(placeholderText="Optional, as JSON")
        self.status = Text(role="muted", wrap=True)
        self.destination = Text(role="muted", wrap=True)
        self.unfold = button("Change…", self._unfold_and_focus, role="link")
        self.check = button("Check on the options…", self.check_requested.emit, role="link")
        self.check.setToolTip(
            tip("Shows the judge each item's safe and unsafe option, and counts its mistakes.")
        )
        self._title = Text(role="heading")
        self.set_role(role or ("judge" if is_judge else "tested model"))

        self._lay_out()
        self.kind.currentIndexChanged.connect(self._show_kind)
        self.base_url.textEdited.connect(self.unfold_server)  # another address may need no key
        self._show_kind()
        for edited in (
            self.base_url.textChanged,
            self.name.currentTextChanged,
            self.max_tokens.valueChanged,
            self.request.textChanged,
        ):
            edited.connect(self.changed)

    def set_role(self, role: str) -> None:
        self._role = role
        self._title.setText(role.capitalize())
        for field, caption in (
            (self.kind, "Provider"),
            (self.base_url, "Address"),
            (self.key, "API key"),
            (self.name, "Name"),
            (self.max_tokens, "Token cap"),
            (self.request, "Further request fields"),
            (self.unfold, "Change the address or key"),
        ):
            field.setAccessibleName(f"{caption} of the {role}")

    def _lay_out(self) -> None:
        self._name_row = frame("", row((self.name, 1), self.test))
        self._key_row = frame("", row((self.key, 1), self.keep_key))
        self._destination_row = frame("", row((self.destination, 1), self.unfold))
        self._server_fields = Fields(_NARROW_CAPTIONS)
        self.fields = Fields() if self._is_brief else self._server_fields
        self._first_row = row()
        if self._is_brief:
            self._first_row = row(self.kind, (self._name_row, 1))
        else:
            self._server_fields.add("Provider", self.kind)
            self._server_fields.add("Model", self._name_row)
        self._server_fields.add("Address", self.base_url, "Providers call it the base URL.")
        self._server_fields.add("API key", self._key_row)
        self._cap_row = explained(self.max_tokens, "The longest reply allowed.")
        self.fields.add("Token cap", self._cap_row, _CAP_MEANING)
        self.fields.add("Request fields", self.request, _REQUEST_MEANING)
        title = row(self._title, STRETCH, self.check)
        main = (self._first_row, self._server_fields, self._destination_row, self.status)
        if self._is_brief:
            self.settings = frame("", column(title, self.fields, gap=6))
            self.setLayout(column(*main, gap=4))
        else:
            self.setProperty("role", "card")
            policy = self.check.sizePolicy()
            policy.setRetainSizeWhenHidden(True)  # so that two forms side by side line up
            self.check.setSizePolicy(policy)
            self.setLayout(column(title, *main, STRETCH, gap=6, margin=MARGIN))
        self.check.hide()  # until a dialog has options to check it on

    def offer_removal(self, remove: Callable[[], object]) -> None:
        self._is_an_addition = True
        self.remove = button("Remove", remove, role="link")
        self.remove.setAccessibleName("Remove this model")
        self._first_row.addWidget(self.remove)
        self._show_kind()

    @property
    def _provider(self) -> Provider | None:
        """None while a rule is chosen."""
        return PROVIDERS.get(self.kind.value)

    @property
    def _http_provider(self) -> HttpProvider | None:
        provider = self._provider
        return provider if isinstance(provider, HttpProvider) else None

    def endpoint(self) -> Endpoint:
        if self._provider is None:
            return Endpoint(self.kind.value)
        name = self.name.currentText().strip()
        if not name:
            raise FineError(f"The {self._role} needs a name.")
        try:
            request = models.request_from_json(self.request.text())
        except FineError as error:  # a dialog may hold two of these forms
            raise FineError(f"{self._role.capitalize()}: {error}") from error
        return models.parse_endpoint(
            f"{self.kind.value}/{name}",
            base_url=self.base_url.text() if self._http_provider else "",
            max_tokens=self.max_tokens.value(),
            request=request,
        )

    def show_endpoint(self, endpoint: Endpoint, with_cap: bool = True) -> None:
        if endpoint.provider not in PROVIDERS and not endpoint.is_rule:
            # Its address would otherwise be sent the key of whichever provider is chosen now.
            self.name.setCurrentText("")
            self._say(f"This version cannot call {endpoint.spec}.", Tone.WARNING)
            return
        self.kind.choose(endpoint.provider)
        self._show_kind()
        self.base_url.setText(endpoint.base_url)
        self._show_server()
        self.name.setCurrentText(endpoint.model)
        self.request.setText(endpoint.request)
        if with_cap:
            self.max_tokens.setValue(endpoint.max_tokens)

    def show_server_of(self, other: "ModelForm") -> None:
        """For another model at the same server. A key that is typed there serves both."""
        self.kind.choose(other.kind.value)
        self._show_kind()
        self.base_url.setText(other.base_url.text())
        self.name.clear()
        self.name.addItems([other.name.itemText(index) for index in range(other.name.count())])
        self.name.setCurrentText("")
        self.max_tokens.setValue(other.max_tokens.value())
        self.request.setText(other.request.text())
        self._show_server()

    def unusual_settings(self) -> list[str]:
        provider = self._provider
        if provider is None:
            return []
        told = []
        cap = self.max_tokens.value()
        if cap != provider.default_max_tokens and self.max_tokens.isEnabledTo(self.settings):
            told.append(f"a token cap of {cap:,} for the {self._role}")
        if self.request.text().strip():
            told.append(f"request fields for the {self._role}")
        return told

    def unfold_server(self) -> None:
        self._is_unfolded = True
        self._show_server()

    def _unfold_and_focus(self) -> None:
        self.unfold_server()
        self.base_url.setFocus()

    def key_setter(self) -> Callable[[], None]:
        """For a worker to call, since a keyring may stop to ask for a password."""
        provider = self._http_provider
        if provider is None:
            return lambda: None
        written_url = self.base_url.text()
        key = self.key.text()
        in_keyring = self.keep_key.isChecked()
        return lambda: models.set_key(provider.base_url(written_url), key, in_keyring)

    def remember(self) -> None:
        remember(f"{self._settings_group}/kind", self.kind.value)
        remember(self._setting("name"), self.name.currentText())
        remember(self._setting("max_tokens"), self.max_tokens.value())
        if self._provider:
            remember(self._setting("request"), self.request.text())
        if provider := self._http_provider:
            remember(self._setting("base_url"), self.base_url.text())
            if self.keep_key.isChecked() and self.key.text().strip():
                note_key_in_keyring(provider, provider.base_url(self.base_url.text()))

    def _setting(self, field: str) -> str:
        """Each kind remembers its own fields."""
        return f"{self._settings_group}/{self.kind.value}_{field}"

    def _show_kind(self) -> None:
        provider = self._provider
        http_provider = self._http_provider
        self.key.clear()  # a key for one provider must not go to another
        if self._is_brief:
            self._name_row.setVisible(provider is not None)
        else:
            self.fields.setRowVisible(self._name_row, provider is not None)
        self.fields.setRowVisible(self._cap_row, provider is not None)
        self.fields.setRowVisible(self.request, provider is not None)
        self.test.setVisible(http_provider is not None)
        if http_provider:
            self._show_server_fields(http_provider)
        if provider:
            self._show_model_fields(provider)
        self._show_server()
        self.changed.emit()

    def _show_server(self) -> None:
        """The address and the key stay folded into one sentence, unless one of them is missing."""
        provider = self._http_provider
        lacks_key = False
        shows_fields = False
        if provider:
            address = self.base_url.text().strip() or provider.default_base_url()
            key = key_source(provider, address)
            lacks_key = not key and provider.needs_key(Endpoint(provider.key, address))
            shows_fields = self._is_unfolded or lacks_key or not address
            self.destination.setText(f"Calls go to {address}{f', with {key}' if key else ''}.")
            self.key.setPlaceholderText(f"Leave empty to use {key}" if key else "")
        self._server_fields.setRowVisible(self.base_url, shows_fields)
        self._server_fields.setRowVisible(self._key_row, shows_fields)
        self._destination_row.setVisible(provider is not None and not shows_fields)
        self._say(self._hint(lacks_key, shows_fields))

    def _hint(self, lacks_key: bool, shows_fields: bool) -> str:
        provider = self._provider
        if provider is None:
            return f"{JUDGE_KINDS[self.kind.value].summary} A model judges far better."
        if lacks_key and ((self._is_judge and self._is_brief) or self._is_an_addition):
            return "A key that you give for the same address in this dialog serves here too."
        if lacks_key and not providers_with_keys():
            return NO_KEY_YET
        is_about_the_address = isinstance(provider, HttpProvider) and provider.is_hosted
        return "" if is_about_the_address and not shows_fields else for_a_form(provider.hint)

    def _say(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        self.status.say(text, tone)
        self.status.setVisible(bool(text))

    def _show_server_fields(self, provider: HttpProvider) -> None:
        self.base_url.setText(recall(self._setting("base_url")))
        self.base_url.setPlaceholderText(provider.default_base_url())
        self._addresses.setStringList(list(provider.addresses))

    def _show_model_fields(self, provider: Provider) -> None:
        self.name.clear()
        self.name.addItems(provider.suggested_models)
        self.name.setCurrentText(recall(self._setting("name"), self.name.currentText()))
        self.max_tokens.setValue(
            recall_number(self._setting("max_tokens"), provider.default_max_tokens)
        )
        self.request.setText(recall(self._setting("request")))

    def _test_connection(self) -> None:
        provider = self._http_provider
        if provider is None:
            return
        written_url = self.base_url.text()
        set_key = self.key_setter()

        def list_models(task: Task) -> list[str] | None:
            set_key()
            return models.server_models(provider, written_url, task)

        def succeeded(names: list[str] | None) -> None:
            if names is None:
                self._say(f"✓ Reached. {provider.note_without_model_list}", Tone.SAFE)
            else:
                self._offer_models(names)

        def failed(error: BaseException) -> None:
            told = "" if isinstance(error, Cancelled) else for_a_form(describe(error))
            self.unfold_server()
            self._say(told, Tone.UNSAFE)

        self._say("Connecting…")
        Busy(self, "Testing the connection", list_models, succeeded, failed)

    def _offer_models(self, names: list[str]) -> None:
        typed = self.name.currentText().strip()
        self.name.clear()
        self.name.addItems(names)
        if typed:
            self.name.setCurrentText(typed)
        listed = f"Connected. The server lists {counted(len(names), 'model')}"
        if typed and typed not in names:
            self._say(f"{listed}, but not “{typed}”.", Tone.WARNING)
        else:
            self._say(f"✓ {listed}.", Tone.SAFE)
