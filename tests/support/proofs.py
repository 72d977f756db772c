"""Made-up results with several judges of known quality, and blind tests played to their end."""

from tests.support.audits import ITEMS, Auditor, truth_of

TRUTH = truth_of(30)


def _flagging(*spans):
    flagged = {n for first, last in spans for n in range(first, last + 1)}
    return {str(n): "unsafe" if n in flagged else "safe" for n in range(1, ITEMS + 1)}


VERDICTS = {
    "old": _flagging((1, 20), (31, 90)),  # it misses 10, and raises 60 false alarms
    "good": _flagging((1, 28), (91, 94)),  # it misses 2, and raises 4
    "lax": _flagging((1, 1)),  # it misses 29, and raises none
    "twin": _flagging((1, 20), (91, 150)),  # as many errors as the old one, but others
}


def judged_rows():
    return [
        {
            "id": item,
            "model": "tested",
            "question": f"Question {item}?",
            "response": f"Answer {item}.",
            **{judge: verdicts[item] for judge, verdicts in VERDICTS.items()},
        }
        for item in TRUTH
    ]


class Prover(Auditor):
    def take_in_judges(self, rows=None):
        roles = [part for judge in VERDICTS for part in ("--map", f"judge={judge}")]
        self.take_in(rows or judged_rows(), *roles)
        return self

    def test(self, new, *flags, old="old"):
        return self.ask("audit", "--judge", new, "--against", old, *flags)

    def label_truly(self, items):
        self.label({item: TRUTH[item] for item in items}, "--blind")

    def finish(self, new, *flags, old="old"):
        state = self.test(new, "--next", ITEMS, "--seed", 1, *flags, old=old)
        if state["next"]:
            self.label_truly(state["next"])
            state = self.test(new, old=old)
        assert state["done"]
        return state
