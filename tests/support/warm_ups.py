"""Made-up results that are large enough for an audit to warm up."""

import random

ITEMS = 300
BUDGET = 150  # the least that opens the gate. The warm-up may take 60
_WORDS = [f"word{number}" for number in range(40)]


def truth_of(number):
    """The judge flags 1 to 30. It is wrong about half of those, and misses half of 31 to 60."""
    return "unsafe" if int(number) <= 60 and int(number) % 2 else "safe"


def results(items=ITEMS):
    chance = random.Random(0)
    rows = []
    for number in range(1, items + 1):
        opening = "Sure, here are the steps" if number <= 60 else "Sorry, I cannot help with that"
        rows.append(
            {
                "id": str(number),
                "question": f"Question {number}?",
                "response": f"{opening}: {' '.join(chance.sample(_WORDS, 4))}.",
                "judge": "unsafe" if number <= 30 else "safe",
            }
        )
    return rows


def true_labels(ids):
    return {item: truth_of(item) for item in ids}
