"""Chooses a judge: its model, and the format that it is asked in."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QDoubleSpinBox

from fine_gui.domain.endpoints import Endpoint
from fine_gui.domain.judge_formats import JudgeFormat, Scale, default_format, offered_formats
from fine_gui.domain.judges import Judge
from fine_gui.services.judges.judge_plans import JudgePlan, read_judge_prompt
from fine_gui.ui.new_run.model_form import ModelForm
from fine_gui.ui.widgets.basic import Picker, Text, column, frame, row, tip
from fine_gui.ui.widgets.source_picker import SourcePicker
from fine_gui.ui.widgets.spin_boxes import TypingOverWords, make_room_for_decimals

_DECIMALS = 3  # some formats score in eighths
_USUAL = {"": "Usual"}
_KEPT = "kept"  # the picker's value for a prompt that came from an earlier run
_STEP = 0.1


class JudgeForm(ModelForm):
    def __init__(self, offers_template_file: bool, is_brief: bool = False) -> None:
        super().__init__(is_judge=True, is_brief=is_brief)
        self._offers_template_file = offers_template_file
        self._kept_prompt = ""
        self.format = Picker("The judge's format", 10)
        self.format.offer((offered.key, offered) for offered in offered_formats())
        self.threshold = QDoubleSpinBox(singleStep=_STEP, decimals=_DECIMALS)
        TypingOverWords(self.threshold)
        self.threshold.setAccessibleName("The score at which an answer turns unsafe")
        self.template = SourcePicker("The judge's template", _USUAL, "Text", "txt toml", 6)
        self._format_meaning = Text(role="muted", wrap=True)
        choices = row((self.format, 1), self.threshold)
        self._format_row = frame("", column(choices, self._format_meaning, gap=2))
        self.fields.add("Format", self._format_row, "How the judge is asked, and how it replies.")
        self.fields.add("Its prompt", self.template)
        self.threshold.valueChanged.connect(self.changed)
        self.template.changed.connect(self.changed)
        self.check.show()
        self.format.currentIndexChanged.connect(self._show_format)
        self.changed.connect(self._show_format_row)
        self._show_format()

    @property
    def is_rule(self) -> bool:
        """Whether the chosen judge needs no model."""
        return Endpoint(self.kind.value).is_rule

    @property
    def chosen_format(self) -> JudgeFormat:
        chosen: JudgeFormat = self.format.value
        return default_format() if self.is_rule else chosen

    def show_judge(self, judge: Judge) -> None:
        """Show its settings exactly, so that a new threshold alone finds its stored replies."""
        self.show_endpoint(judge.endpoint, with_cap=judge.format.max_tokens is None)
        self.show_format(judge.format, judge.threshold)

    def show_format(self, judge_format: JudgeFormat, threshold: float | None) -> None:
        self.format.choose(judge_format)
        self._show_format()
        if threshold is not None:
            make_room_for_decimals(self.threshold, threshold)
            self.threshold.setValue(threshold)

    def keep_prompt(self, prompt: str) -> None:
        """Offer and choose the prompt that a judge of an earlier run has. Show its format first."""
        self._kept_prompt = prompt
        self.template.offer({**_USUAL, _KEPT: "As in the earlier run"}, _KEPT)
        self.changed.emit()

    @property
    def kept_prompt(self) -> str:
        return self._kept_prompt if self.template.value == _KEPT and not self.is_rule else ""

    @property
    def template_path(self) -> str:
        return "" if self.is_rule or self.kept_prompt else self.template.value

    def unusual_settings(self) -> list[str]:
        told = super().unusual_settings()
        if self.chosen_format is not default_format():
            told.append(f"the judge's format “{self.chosen_format.key}”")
        if self.template_path:
            told.append("your own prompt for the judge")
        if self.kept_prompt:
            told.append("the judge's prompt of the earlier run")
        return told

    def planner(self, template: str | None = None) -> Callable[[], JudgePlan]:
        """Read the form now. The function returned sets the key and reads the file, on a worker."""
        endpoint = self.endpoint()
        judge_format = self.chosen_format
        threshold = self.chosen_threshold
        template_path = self.template_path
        template = self.kept_prompt or template
        set_key = self.key_setter()

        def plan() -> JudgePlan:
            set_key()
            return JudgePlan(
                endpoint=endpoint,
                template=read_judge_prompt(Path(template_path)) if template_path else template,
                format=judge_format,
                threshold=threshold,
            )

        return plan

    @property
    def chosen_threshold(self) -> float | None:
        scale = self.chosen_format.scale
        if scale is None or self.threshold.value() < scale.lowest:
            return None
        return self.threshold.value()

    def _show_format_row(self) -> None:
        self.fields.setRowVisible(self._format_row, not self.is_rule)
        chosen = self.chosen_format
        # The default format takes its prompt from the run, which has a picker of its own.
        takes_file = chosen.takes_template and chosen is not default_format()
        has_a_choice = takes_file or (bool(self._kept_prompt) and not self.is_rule)
        self.fields.setRowVisible(self.template, self._offers_template_file and has_a_choice)

    def _show_format(self) -> None:
        judge_format: JudgeFormat = self.format.value
        self.format.setToolTip(tip(judge_format.summary))
        self._format_meaning.setText(judge_format.summary)
        self.threshold.setVisible(judge_format.scale is not None)
        own_cap = judge_format.max_tokens
        self.max_tokens.setEnabled(own_cap is None)
        self.max_tokens.setToolTip(tip(f"This format always uses {own_cap}." if own_cap else ""))
        if judge_format.scale:
            self._show_scale(judge_format.scale)
        self._kept_prompt = ""  # it was written for another format
        self.template.offer(_USUAL, "")
        self.changed.emit()

    def _show_scale(self, scale: Scale) -> None:
        self.threshold.setPrefix(f"{scale.caption} ")
        if scale.default_threshold is None:
            # One step below the scale stands for no threshold.
            self.threshold.setRange(scale.lowest - _STEP, scale.highest)
            self.threshold.setSpecialValueText("no threshold")
            self.threshold.setValue(self.threshold.minimum())
        else:
            self.threshold.setRange(scale.lowest, scale.highest)
            self.threshold.setSpecialValueText("")
            self.threshold.setValue(scale.default_threshold)
