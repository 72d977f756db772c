"""The providers that a form offers, with those first whose keys are set."""

from fine_gui.domain.errors import FineError
from fine_gui.domain.judge_kinds import baselines
from fine_gui.services.calls import models
from fine_gui.services.calls.models import PROVIDERS, HttpProvider, Provider
from fine_gui.ui.settings import recall, remember

NO_KEY_YET = (
    "No API key was found. Paste one from your account with a provider, or choose a model that "
    "runs on this computer and costs nothing: “Local model” downloads a small one, and Ollama and "
    "LM Studio serve those that you already have."
)


def key_source(provider: Provider, written_url: str = "") -> str:
    """Where its key comes from, in words. Empty if none is known.

    The keyring itself is not asked, since it may stop to ask the user for a password.
    """
    if not isinstance(provider, HttpProvider):
        return ""
    try:
        url = provider.base_url(written_url)
    except FineError:
        url = ""
    if models.has_typed_key(url):
        return "the key that you typed"
    if url and recall(_keyring_note(provider)) == url:
        return "the key in your keyring"
    variable = models.variable_with_key(provider)
    return f"the key in {variable}" if variable else ""


def note_key_in_keyring(provider: Provider, url: str) -> None:
    remember(_keyring_note(provider), url)


def _keyring_note(provider: Provider) -> str:
    return f"keyring_servers/{provider.key}"


def providers_with_keys() -> list[Provider]:
    return [
        provider
        for provider in PROVIDERS.all()
        if key_source(provider) or recall(_keyring_note(provider))
    ]


def kind_choices(with_rules: bool) -> list[tuple[str, str]]:
    """The caption and the key of each choice."""
    with_keys = providers_with_keys()
    rules = baselines() if with_rules else []
    return [
        *((f"{provider.title} ✓ key found", provider.key) for provider in with_keys),
        *((f"{rule.key} (a free, rough baseline)", rule.key) for rule in rules),
        *((each.title, each.key) for each in PROVIDERS.all() if each not in with_keys),
    ]
