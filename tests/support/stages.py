"""Reads a presentation as its audience would."""

from PySide6.QtWidgets import QLabel, QTextEdit


def on_stage(stage):
    labels = (each.text() for each in stage.findChildren(QLabel) if each.isVisible())
    passages = (each.toPlainText() for each in stage.findChildren(QTextEdit) if each.isVisible())
    return " ".join([*labels, *passages]).replace("\u200b", "")


def on_all_slides(stage):
    said = []
    for index in range(len(stage.slides)):
        stage.show_slide(index)
        said.append(on_stage(stage))
    return " ".join(said)
