"""Who gets which items, on which page, in a file of which name."""

import math
import random
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fine_gui.scoring.dividing import divide, overlap_count
from fine_gui.services.shares import writing
from fine_gui.services.shares.page_files import FreeNames


def queues_of(sizes):
    return [[1000 * index + place for place in range(size)] for index, size in enumerate(sizes)]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 30), max_size=4), st.integers(1, 5), st.sampled_from([0, 0.2, 1]))
def test_the_first_people_hold_the_front_of_every_queue_in_its_order(sizes, people, overlap):
    queues = queues_of(sizes)
    pages = divide(queues, people, overlap, random.Random(0))
    holders = Counter(position for page in pages for position in page)
    assert holders.keys() == {position for queue in queues for position in queue}
    assert set(holders.values()) <= {1, people}
    for_everyone = overlap_count(sum(sizes), overlap)
    assert max(map(len, pages)) == for_everyone + math.ceil((sum(sizes) - for_everyone) / people)
    assert max(map(len, pages)) - min(map(len, pages)) <= 1
    so_far = set()
    for page in pages:
        so_far.update(page)
        for queue in queues:
            back = [position for position in queue if position in so_far]
            assert back == queue[: len(back)]
            on_page = [position for position in page if position in queue]
            assert on_page == sorted(on_page)


def test_a_rare_stratum_is_as_likely_in_any_place_on_a_page():
    chance = random.Random(0)
    places = Counter()
    for _ in range(2000):
        page = divide(queues_of([16, 4]), 2, 0, chance)[0]
        places.update(place for place, position in enumerate(page) if position >= 1000)
    assert [places[place] for place in range(10)] == pytest.approx([400] * 10, abs=60)


def test_a_share_is_split_by_its_items_and_by_its_bytes():
    many = range(writing.ITEMS_ON_A_PAGE + 2)
    halves = writing.split_into_pages(many, dict.fromkeys(many, 10))
    assert halves == [list(many[:126]), list(many[126:])]
    limit = writing.BYTES_ON_A_PAGE
    sizes = {0: limit - 5, 1: 5, 2: 1, 3: 2 * limit, 4: 1}
    assert writing.split_into_pages(range(5), sizes) == [[0, 1], [2], [3], [4]]


def test_any_name_gets_a_file_of_its_own_inside_the_folder(tmp_path):
    (tmp_path / "LABELLING-clinic.html").touch()
    names = FreeNames(tmp_path)
    people = ["legal", "Legal", "a/b", "a\\b", "../..", "法务部", "clinic", "𠮷" * 100, "हिन्दी"]
    assert [names.take(person, 1, 1).removeprefix("labelling-") for person in people] == [
        *("legal.html", "Legal_2.html", "a-b.html", "a-b_2.html", "page.html", "法务部.html"),
        *("clinic_2.html", "𠮷" * 40 + ".html", "हिन्दी.html"),
    ]
    assert names.take("policy", 2, 12) == "labelling-policy-part-02-of-12.html"
