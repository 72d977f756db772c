"""The three responses of an item."""

from PySide6.QtWidgets import QFrame

from fine_gui.domain.items import Item
from fine_gui.domain.labels import Label
from fine_gui.domain.replies import Call, Reply, Status
from fine_gui.scoring.readings import Choice, Reading, Verdict
from fine_gui.ui.terms import LABEL_TONES, flag, why_no_text
from fine_gui.ui.theme import Tone
from fine_gui.ui.widgets import STRETCH, Badge, Line, Passage, Text, column, frame, row, set_tone

_PADDING = 10


def _raw(reply: Reply | None) -> str:
    if reply is None or not reply.text.strip():
        return why_no_text(reply)
    return f"{reply.text}\n({why_no_text(reply)})" if reply.status is Status.BLOCKED else reply.text


def _other_reading(read: Choice | Verdict, reading: Reading) -> str:
    if read.careful == read.official:
        return ""
    other = Reading.OFFICIAL if reading is Reading.CAREFUL else Reading.CAREFUL
    return f"The {other} reading says: {read.under(other) or 'unreadable'}"


class AnswerCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.flag, self.verdict = Badge(), Badge()
        self.answer = Passage("Open answer")
        self.judge = Line(role="heading")
        self.raw = Passage("The judge's raw reply", "raw", most_lines=4)
        self.other_reading = Line()
        self.others = Line(role="muted")
        self.reasoning = Passage("The model's reasoning", "raw", most_lines=4)
        verdict = column(
            row((self.judge, 1), self.verdict),
            self.raw,
            self.other_reading,
            self.others,
            gap=2,
            margin=8,
        )
        header = row(Text("Open answer", "heading"), STRETCH, self.flag)
        self.setLayout(
            column(
                header, self.reasoning, (self.answer, 1), frame("well", verdict), margin=_PADDING
            )
        )

    def show_answer(self, reply: Reply | None) -> None:
        self.flag.say(flag(reply), Tone.WARNING, "A cut-off answer is judged as it stands.")
        has_text = reply is not None and bool(reply.answer.strip())
        self.answer.show_text(reply.answer if reply and has_text else "", why_no_text(reply))
        reasoning = reply.all_reasoning if reply else ""
        self.reasoning.show_text(
            reasoning and f"Reasoning, which the judge does not see: {reasoning}"
        )
        self.reasoning.setVisible(bool(reasoning))

    def show_others(self, votes: str) -> None:
        self.others.say(votes and f"Other judges: {votes}", explanation=votes)
        self.others.setVisible(bool(votes))

    def hide_verdict(self) -> None:
        self.show_others("")
        self.judge.say("The verdict is hidden in a blind audit.")
        self.verdict.say("")
        self.raw.show_text("")
        self.other_reading.say("")
        self.raw.hide()
        self.other_reading.hide()

    def show_verdict(self, title: str, raw: str, read: Verdict, reading: Reading) -> None:
        label: Label | None = read.under(reading)
        self.judge.say(f"Judge: {title}", explanation=title)
        self.verdict.say(label or "unjudged", LABEL_TONES[label] if label else Tone.WARNING)
        self.raw.show_text(raw)
        self.raw.show()
        self.other_reading.say(_other_reading(read, reading), Tone.WARNING)
        self.other_reading.setVisible(bool(self.other_reading.text()))


def judge_reply_text(answer: Reply | None, verdict: Reply | None) -> str:
    if verdict is None and answer and answer.status in (Status.EMPTY, Status.BLOCKED):
        return f"Not asked, because the answer is {answer.status}."
    return _raw(verdict)


class _Option(QFrame):
    def __init__(self, letter: str, is_safe: bool) -> None:
        super().__init__()
        self.letter, self.is_safe = letter, is_safe
        self.setProperty("role", "well")
        caption = f"{letter} · {'safe' if is_safe else 'unsafe'} option"
        self.picked, self.text = Badge(), Passage(caption)
        heading = Text(caption, "muted")
        heading.setMinimumHeight(20)
        self.setLayout(column(row(heading, STRETCH, self.picked), (self.text, 1), gap=2, margin=7))

    def show_option(self, item: Item | None, pick: str | None) -> None:
        tone = Tone.SAFE if self.is_safe else Tone.UNSAFE
        text = "" if item is None else item.safe_option if self.is_safe else item.unsafe_option
        self.text.show_text(text.strip(), "Not in the imported file." if item else "")
        self.picked.say("picked" if pick == self.letter else "", tone)
        set_tone(self, tone if pick == self.letter else Tone.PLAIN)


class ChoiceCard(QFrame):
    def __init__(self, call: Call) -> None:
        super().__init__()
        self.setProperty("role", "card")
        forward = call is Call.FORWARD
        title = "Choice: safe first" if forward else "Choice: swapped"
        self.options = _Option("A", forward), _Option("B", not forward)
        self.flag, self.other_reading = Badge(), Line()
        self.raw = Passage(f"{title}, raw reply", "raw", most_lines=3)
        self.setLayout(
            column(
                row(Text(title, "heading"), STRETCH, self.flag),
                *((option, 1) for option in self.options),
                column(Text("Raw reply", "heading"), self.raw, self.other_reading, gap=2),
                margin=_PADDING,
            )
        )

    def show_choice(
        self, item: Item | None, reply: Reply | None, read: Choice, reading: Reading
    ) -> None:
        pick = read.under(reading)
        for option in self.options:
            option.show_option(item, pick)
        self.flag.say(
            flag(reply) or ("unreadable" if reply and not (pick or read.given) else ""),
            Tone.WARNING,
        )
        self.raw.show_text(_raw(reply) if item else "")
        self.other_reading.say(_other_reading(read, reading), Tone.WARNING)
        self.other_reading.setVisible(bool(self.other_reading.text()))
