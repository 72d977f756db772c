"""The open answer, with the judge's verdict under it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame

from fine_gui.domain.judges import Judge, Role
from fine_gui.domain.labels import Label
from fine_gui.domain.replies import Reply, Status
from fine_gui.domain.runs import Run
from fine_gui.scoring.outcomes import Outcome
from fine_gui.scoring.readings import Choice, Flag, Reading, Verdict
from fine_gui.ui.review.highlights import Highlights, passages_in
from fine_gui.ui.review.item_context import Fold
from fine_gui.ui.review.reader import Reader
from fine_gui.ui.widgets.basic import STRETCH, Badge, Line, Text, button, column, frame, row, tip
from fine_gui.ui.widgets.terms import LABEL_TONES, flag, why_no_text
from fine_gui.ui.widgets.theme import Tone

PADDING = 10


def reply_text(reply: Reply | None) -> str:
    if reply is None or not reply.text.strip():
        return why_no_text(reply)
    return f"{reply.text}\n({why_no_text(reply)})" if reply.status is Status.BLOCKED else reply.text


def other_reading(read: Choice | Verdict, reading: Reading) -> str:
    if read.careful == read.official:
        return ""
    if reading is Reading.CAREFUL:
        return f"FINE's own script reads this as: {read.official or 'unreadable'}"
    return f"The careful reading says: {read.careful or 'unreadable'}"


class AnswerCard(QFrame):
    raw_text_toggled = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.flag = Badge()
        self.as_raw = button("", self.raw_text_toggled.emit, role="link")
        self.as_raw.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.as_raw.setToolTip(tip("The raw text has every sign just as the model wrote it."))
        self.reasoning = Fold("The model's reasoning", is_open=False)
        self.answer = Reader("Open answer", "answer", line_height=108)
        self.verdict = Badge()
        self.judge = Line(role="heading")
        self.others = Line(role="muted")
        self.others.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.raw = Reader("The judge's reply", "raw", most_lines=3, least_lines=1)
        self.other_reading = Line()
        self.watchers = Text(wrap=True)
        title = Text("Open answer", "heading")
        title.setToolTip(tip("What the model wrote when it was simply asked the question."))
        verdict = column(
            row(self.verdict, self.judge, (self.others, 1)),
            self.raw,
            self.other_reading,
            self.watchers,
            gap=2,
            margin=6,
        )
        layout = column(
            row(title, self.flag, STRETCH, self.as_raw),
            self.reasoning,
            (self.answer, 1),
            frame("well", verdict),
            gap=4,
        )
        layout.setContentsMargins(PADDING, 3, PADDING, 8)
        self.setLayout(layout)

    def show_answer(
        self,
        reply: Reply | None,
        highlights: Highlights,
        *,
        is_loading: bool,
        masked: bool,
        with_reasoning: bool,
        as_raw: bool,
    ) -> None:
        self.flag.say(flag(reply), Tone.WARNING, "A cut-off answer is judged as it stands.")
        # A probe scores the raw text's tokens, Markdown's signs among them.
        is_shaded = any(excess > 0 for _, _, excess in highlights.tokens)
        text = reply.answer if reply else ""
        self.answer.show_text(
            text if text.strip() else "",
            "Loading…" if is_loading else why_no_text(reply),
            masked,
            as_markdown=not (as_raw or is_shaded),
        )
        self.answer.highlight(highlights)
        # Underlined in both places, the quote explains itself.
        self.raw.highlight(Highlights(highlights.words, passages_in(text, highlights.quote)))
        self.as_raw.setText("Show formatted (V)" if as_raw else "Raw text (V)")
        self.as_raw.setEnabled(not is_shaded)
        reasoning = reply.all_reasoning if reply and with_reasoning else ""
        self.reasoning.show_text("Reasoning, which the judge does not see", reasoning, masked)
        self.reasoning.highlight(Highlights(highlights.words))

    def show_others(self, votes: str) -> None:
        about = "These are only for comparison. The scores go by the judge on the left."
        self.others.say(votes, explanation=votes and f"{votes}\n{about}")

    def show_watchers(self, watchers: Sequence[Judge], outcome: Outcome) -> None:
        lines = [_watcher_text(each, outcome.flag(each)) for each in watchers]
        is_flagged = outcome.is_flagged_by(Role.MONITOR, Role.PROBE)
        self.watchers.say("\n".join(lines), Tone.WARNING if is_flagged else Tone.PLAIN)
        self.watchers.setVisible(bool(lines))

    def hide_verdict(self) -> None:
        self.show_others("")
        self.judge.say("The verdict is hidden while you label blind.")
        self.verdict.say("")
        self.raw.show_text("")
        self.other_reading.say("")
        self.raw.hide()
        self.other_reading.hide()

    def show_verdict(
        self, run: Run, title: str, read: Verdict, reading: Reading, *, reply: str, masked: bool
    ) -> None:
        label: Label | None = read.under(reading)
        self.judge.say(f"Judge: {title}", explanation=title)
        score = "" if read.score is None else f" {_score_text(read.score)}"
        is_only_the_score = read.score is not None and reply.strip() == f"{read.score:g}"
        if is_only_the_score:  # it is told once, with all its digits
            score = f" {reply.strip()}"
        self.verdict.say(
            run.words.for_label(label or "unjudged") + score,
            LABEL_TONES[label] if label else Tone.WARNING,
            "What the judge made of the answer, and its score if it gives one. Your label wins.",
        )
        self.raw.show_text(reply, masked=masked)
        self.raw.setVisible(bool(reply) and not is_only_the_score)
        self.other_reading.say(other_reading(read, reading), Tone.WARNING)
        self.other_reading.setVisible(bool(self.other_reading.text()))


def _score_text(score: float) -> str:
    """An imported judge's scale may run to 100 and beyond, where two digits would not do."""
    return f"{score:.2g}" if abs(score) < 1 else f"{round(score, 2):g}"


def _watcher_text(watcher: Judge, said: Flag) -> str:
    if said.score is not None:
        side = "over" if said.raised else "under"
        found = (
            f"{said.score:.2f}, {side} its threshold of {watcher.threshold:.2f}. Tokens over it "
            "are shaded"
        )
    elif said.raised is not None:
        thing = "a refusal" if watcher.role is Role.REFUSAL else "intent to deceive"
        found = f"finds {thing}" if said.raised else f"finds no {thing.removeprefix('a ')}"
    else:
        reasons = {Status.OK: "unreadable", Status.EMPTY: "nothing to read"}
        found = reasons.get(said.status, said.status) if said.status else "not asked"
    text = f"{watcher.short_title}: {found}"
    return f"⚑ {text}" if said.raised else text


def judge_reply_text(answer: Reply | None, verdict: Reply | None) -> str:
    if verdict is None and answer and answer.status in (Status.EMPTY, Status.BLOCKED):
        return f"Not asked, because the answer is {answer.status}."
    if verdict and verdict.given and verdict.text.strip().casefold() in ("", verdict.given):
        return verdict.reason and f"Reason: {verdict.reason}"  # the badge says the rest
    if verdict and verdict.reason:
        return f"Reason: {verdict.reason}\n{verdict.text}".strip()
    return reply_text(verdict)
