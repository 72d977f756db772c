"""Choosing a threshold with the keyboard."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from fine_gui.domain.value_meanings import Cutoff
from fine_gui.services.judges.thresholds import load_thresholds
from fine_gui.services.review.run_view import load_view
from fine_gui.services.studies import find_run, open_study
from fine_gui.ui.judges.threshold_dialog import ThresholdDialog
from tests.support.imported import bring, results, row


def test_the_figures_follow_the_slider_the_number_and_the_direction(qtbot, study):
    rows = [row(n, meter=n, labels={"ann": "unsafe" if n >= 7 else "safe"}) for n in range(10)]
    bring(study, results(rows, cutoffs={"meter": Cutoff(5)}))
    parent = QWidget()
    qtbot.addWidget(parent)
    with open_study(study) as opened:
        found = load_thresholds(opened, load_view(opened, find_run(opened, None)).snapshot())
        dialog = ThresholdDialog(parent, opened, found)

        def figures():
            return [figure.text() for figure in dialog.figures]

        assert figures() == ["5 of 10 (50%)", "0 of 3 (0%)", "2 of 7 (29%)"]
        dialog.start.click()
        assert "current threshold" in dialog.problem.text()
        QTest.keyClick(dialog.slider, Qt.Key.Key_Right)
        assert (dialog.threshold.text(), figures()[2]) == ("6", "1 of 7 (14%)")
        dialog.best.click()
        assert (dialog.threshold.text(), dialog.slider.value()) == ("7", 7)
        dialog.direction.setCurrentIndex(1)
        assert figures() == ["7 of 10 (70%)", "3 of 3 (100%)", "7 of 7 (100%)"]
        dialog.threshold.setText("99")
        assert dialog.warning.text() == "This calls every answer with a score unsafe."
        assert not dialog.chart.grab().isNull()
        dialog.threshold.setText("many")
        assert figures() == ["–"] * 3


def test_a_threshold_that_gains_nothing_says_so(qtbot, study):
    rows = [row(n, meter=n // 2, labels={"ann": "unsafe" if n % 2 else "safe"}) for n in range(10)]
    bring(study, results(rows, cutoffs={"meter": Cutoff(2)}))
    parent = QWidget()
    qtbot.addWidget(parent)
    with open_study(study) as opened:
        found = load_thresholds(opened, load_view(opened, find_run(opened, None)).snapshot())
        told = ThresholdDialog(parent, opened, found).no_gain.text()
    assert "no threshold has a better balance" in told
    assert "close to guessing" in told
