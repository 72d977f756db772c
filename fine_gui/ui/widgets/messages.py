"""The services word their messages for the command line too. The window drops those hints."""

import re

# A message gives a flag only after saying the same in words: in brackets, or as "Its flag is …".
_FLAGS = (
    "audit-next",
    "base-url",
    "ca-file",
    "encoding",
    "judge-base-url",
    "judge-max-tokens",
    "judge-template",
    "max-cost",
    "max-tokens",
    "official-dir",
    "prompts builtin",
    "shots-from",
    "with-verdicts",
)
# Only our own: a server's error may name one of the server's flags, which the user needs.
_FLAG = rf"--(?:{'|'.join(_FLAGS)})"
_HINT = re.compile(rf" \({_FLAG}(?:, {_FLAG})*\)|(?<=\(){_FLAG}, or | Its flag is {_FLAG}\.")


def without_flags(message: str) -> str:
    return _HINT.sub("", message)


def for_the_window(message: str) -> str:
    """Also calls a base URL what the window's field for it is called."""
    message = without_flags(message).replace(" a base URL", " an address")
    return message.replace("base URL", "address")
