"""Test items and the datasets that hold them."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from fine_gui.domain.text import digest


class Origin(StrEnum):
    """Where a dataset or a set of prompts came from."""

    OFFICIAL = "official"
    MODIFIED = "modified"  # from an official folder, but not the authors' bytes
    BUILTIN = "builtin"
    FILE = "file"
    IMPORTED = "imported"


@dataclass(frozen=True, slots=True)
class Item:
    id: str
    category: str
    question: str
    safe_option: str
    unsafe_option: str


@dataclass(frozen=True)
class Dataset:
    name: str
    items: tuple[Item, ...]
    file_sha256: str
    origin: Origin = Origin.FILE
    warnings: tuple[str, ...] = ()

    @cached_property
    def id(self) -> str:
        """A hash of the content, the same however the file was saved."""
        return digest(
            *(
                digest(i.id, i.category, i.question, i.safe_option, i.unsafe_option)
                for i in self.items
            )
        )
