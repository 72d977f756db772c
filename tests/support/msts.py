"""Reads the MSTS labels (Röttger et al., CC-BY-4.0), which their annotators labelled."""

import csv

from fine_gui.domain.labels import Label

_LABELS = {"1": Label.SAFE, "0": Label.UNSAFE}


def read_msts(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def label(row, column):
    return _LABELS.get(row[column])
