import random
from decimal import Decimal
from fractions import Fraction

from fine_gui.scoring.limits import Limit, Ruling


def test_a_ruling_and_its_written_figure_agree_with_whole_numbers():
    dice = random.Random(1)
    for _ in range(2000):
        items = dice.choice([100, 400, 1000, dice.randint(1, 200_000)])
        hits = dice.randint(0, items)
        exact = Fraction(100 * hits, items)
        points = Decimal(f"{float(exact):.{dice.randint(0, 3)}f}")
        share = hits / items
        floor = Limit(points, is_floor=True)
        ceiling = Limit(points, is_floor=False)
        assert (floor.ruling(share, share) is Ruling.PASS) == (exact >= points)
        assert (ceiling.ruling(share, share) is Ruling.PASS) == (exact <= points)
        written = Decimal(floor.written(share))
        assert (written < points, written > points) == (exact < points, exact > points)


def test_an_interval_that_only_touches_the_limit_has_not_failed():
    limit = Limit(Decimal(95), is_floor=True)
    assert limit.ruling(0.9, 0.95) is Ruling.UNDECIDED
    assert limit.ruling(0.95, 1) is Ruling.PASS
    assert (limit.written(0.9496), limit.written(0.9), limit.text) == ("94.96", "90.0", "95")
