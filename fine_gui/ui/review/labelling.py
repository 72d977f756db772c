"""The actions on the item that is on screen, whether in Review or in an audit."""

from collections.abc import Callable
from functools import partial

from fine_gui.domain.labels import Label
from fine_gui.scoring.annotation_kinds import ANNOTATION_KINDS, AnnotationKind
from fine_gui.services.audit.auditing import guideline
from fine_gui.services.review.labelling import Step, annotator_name
from fine_gui.ui.actions import When, WindowAction
from fine_gui.ui.context import WindowContext
from fine_gui.ui.corrections.actions import CorrectionActions
from fine_gui.ui.review.answer_actions import answer_actions
from fine_gui.ui.review.dispute_notice import SETTLE_KEY
from fine_gui.ui.review.guideline import GuidelineDialog
from fine_gui.ui.review.item_pane import ItemPane
from fine_gui.ui.review.label_bar import LABEL_KEYS
from fine_gui.ui.widgets.dialogs import ask_text, present


class LabellingActions:
    def __init__(
        self,
        context: WindowContext,
        pane: Callable[[], ItemPane],
        show_changed_item: Callable[[int], object],
    ) -> None:
        """`pane` gives the item that the keys act on. An undo passes its item's position on."""
        self._context = context
        self._workspace = context.workspace
        self._saver = context.saver
        self._pane = pane
        self._corrections = CorrectionActions(context, pane)
        self._show_changed_item = show_changed_item
        self._workspace.guideline_requested.connect(self.show_guideline)

    def actions(self) -> list[WindowAction]:
        return [
            *self._label_actions(),
            *self._corrections.actions(),
            *self._reading_actions(),
            *answer_actions(self._context.parent),
            *self._other_actions(),
        ]

    def _label_actions(self) -> list[WindowAction]:
        pane = self._pane
        actions = []
        for label, key in LABEL_KEYS.items():
            give = partial(self._label, label)
            actions.append(_on_item(f"label.give.{label}", label.capitalize(), give, key))
        for kind in ANNOTATION_KINDS.all():
            for option in kind.options:
                action = WindowAction(
                    f"label.annotate.{kind.key}.{option.value}",
                    kind.command_caption(option.value),
                    partial(self._annotate, kind, option.value),
                    when=When.ITEM_SHOWN,
                    keys=(option.shortcut,) if option.shortcut else (),
                )
                actions.append(action)
        return [
            *actions,
            _on_item("label.remove", "Remove my label", partial(self._label, None), "Del"),
            _on_item(
                "label.settle",
                "Settle the conflict my way",
                lambda: pane().dispute.settle_my_way(),
                SETTLE_KEY,
            ),
            _on_item("item.star", "Star or unstar", lambda: pane().toggle_star(), "*", "F"),
            _on_item("item.note", "Note", lambda: pane().edit_note(), "N"),
        ]

    def _reading_actions(self) -> list[WindowAction]:
        pane = self._pane
        scroll = partial(WindowAction, when=When.ITEM_SHOWN, repeats=True)
        return [
            _on_item("item.history", "History", lambda: pane().show_history(), "H"),
            _on_item("item.prompts", "Exact prompts", lambda: pane().show_prompts(), "P"),
            _on_item("item.reveal", "Show this item's hidden text", lambda: pane().reveal(), "R"),
            scroll(
                "item.scroll_down",
                "Scroll the answer down",
                lambda: pane().scroll_answer(1),
                keys=("PgDown",),
            ),
            scroll(
                "item.scroll_up",
                "Scroll the answer up",
                lambda: pane().scroll_answer(-1),
                keys=("PgUp",),
            ),
        ]

    def _other_actions(self) -> list[WindowAction]:
        workspace = self._workspace
        return [
            WindowAction("label.undo", "Undo", self.undo, when=When.CAN_UNDO, keys=("Ctrl+Z",)),
            WindowAction(
                "label.redo", "Redo", self.redo, when=When.CAN_REDO, keys=("Ctrl+Shift+Z", "Ctrl+Y")
            ),
            WindowAction(
                "label.guideline",
                "Guideline",
                self.show_guideline,
                when=When.RUN_SHOWN,
                keys=("G",),
            ),
            WindowAction("label.annotator", "Change annotator…", self.change_annotator),
            WindowAction(
                "view.masks",
                "Hide unsafe text",
                workspace.toggle_masks,
                keys=("Ctrl+M",),
                is_checked=lambda: workspace.masks,
            ),
            WindowAction(
                "view.others",
                "Show others' labels",
                workspace.toggle_others,
                when=When.NOT_BLIND,
                keys=("O",),
                is_checked=lambda: workspace.shows_others,
            ),
        ]

    def _label(self, label: Label | None) -> None:
        pane = self._pane()
        if pane.position is None:
            self._context.navigation.label_missed.emit()
        pane.label(label)

    def _annotate(self, kind: AnnotationKind, value: str) -> None:
        self._pane().toggle_annotation(kind, value)

    def undo(self) -> None:
        self._pane().keep_note()
        self._saver.undo(self._context.parent, then=self._show)

    def redo(self) -> None:
        self._saver.redo(self._context.parent, then=self._show)

    def _show(self, step: Step) -> None:
        """After a step on several items the list stays as it is, with its selection."""
        if step.changes[0].position == step.changes[-1].position:
            self._show_changed_item(step.changes[0].position)

    def change_annotator(self) -> None:
        def rename(name: str) -> None:
            self._pane().keep_note()
            self._saver.forget_history()
            self._workspace.set_annotator(annotator_name(name))

        ask_text(
            self._context.parent,
            title="Annotator",
            label="Save new labels under this name:",
            text=self._workspace.annotator,
            then=rename,
        )

    def show_guideline(self) -> None:
        def show(text: str) -> None:
            present(GuidelineDialog(self._context.parent, self._workspace, text))

        self._workspace.read(guideline, show)


def _on_item(action_id: str, caption: str, run: Callable[[], object], *keys: str) -> WindowAction:
    return WindowAction(action_id, caption, run, when=When.ITEM_SHOWN, keys=keys)
