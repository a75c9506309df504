import json
import random
import time
from dataclasses import asdict
from datetime import UTC, datetime, timedelta

import fsrs
import pytest

from mlscope.content.concepts.page import Card
from mlscope.content.errors import UserError
from mlscope.content.storage.store import Store
from mlscope.study import scheduling
from mlscope.study.cards import filter_by_deck, resolve_deck_name
from mlscope.study.marks import compute_marks
from mlscope.study.progress import compute_progress
from mlscope.study.review_queue import ReviewQueue
from mlscope.study.scheduling import AGAIN, GOOD

NOON = datetime(2030, 1, 7, 12).timestamp()
DAY = 86_400
CARDS = [Card(f"mine/{n}", f"q{n}", "a", "bias", deck="AB"[n % 2]) for n in range(10)]


def make_queue(store, day=0, cards=CARDS, **options):
    return ReviewQueue(store, cards, clock=lambda: NOON + day * DAY, **options)


def grade_cards(queue, *grades):
    for grade in grades:
        queue.grade_card(grade)


def join_fronts(cards):
    return " ".join(card.front for card in cards)


def schedule_reviews(*grades_and_times):
    review = None
    for grade, local_time in grades_and_times:
        now = datetime.fromisoformat(local_time).timestamp()
        review = scheduling.schedule_review("a/b", review, grade, now)
    return review


def test_the_daily_limit_spans_quizzes_and_due_cards_come_first(store):
    first = make_queue(store, new_per_day=3)
    assert (join_fronts(first.pending), len(first.deferred_cards)) == ("q0 q1 q2", 7)
    grade_cards(first, 3, 4)
    assert join_fronts(make_queue(store, new_per_day=3).pending) == "q2"
    assert first.get_days_until_next_review() == 2
    assert join_fronts(make_queue(store, 1, new_per_day=1).pending) == "q2"
    assert join_fronts(make_queue(store, 1.7, new_per_day=1).pending) == "q0 q2"


@pytest.mark.parametrize(("hours_after_noon", "expected"), [(15.9, ""), (16.1, "q1")])
def test_the_daily_limit_resets_at_four_in_the_morning(store, hours_after_noon, expected):
    grade_cards(make_queue(store, new_per_day=1), 4)
    assert join_fronts(make_queue(store, hours_after_noon / 24, new_per_day=1).pending) == expected


def test_elapsed_days_are_counted_as_anki_counts_them():
    evening = (AGAIN, "2030-01-07 20:00"), (GOOD, "2030-01-07 20:05")
    assert round(schedule_reviews(*evening, (GOOD, "2030-01-08 09:00")).stability, 2) == 2.02
    assert schedule_reviews(*evening, (GOOD, "2030-01-08 03:59")).stability < 0.3
    two_days = schedule_reviews((GOOD, "2030-01-07 20:00"), (GOOD, "2030-01-09 19:59"))
    assert round(two_days.stability, 2) == 10.96


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="The time zone cannot be set.")
def test_a_change_to_summer_time_shifts_no_due_date(monkeypatch):
    try:
        with monkeypatch.context() as patch:
            patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
            time.tzset()
            review = schedule_reviews((GOOD, "2030-03-30 03:30"))
            assert review.count_days_until_due(review.reviewed_at) == 2
    finally:
        time.tzset()


def test_the_schedule_matches_fsrs_across_reloads(store):
    scheduler = fsrs.Scheduler(learning_steps=[timedelta(minutes=10)], enable_fuzzing=False)
    expected, now, rng = fsrs.Card(card_id=1), datetime.fromtimestamp(NOON, UTC), random.Random(0)
    for grade in rng.choices([1, 2, 3, 4], k=25):
        queue = ReviewQueue(store, CARDS[:1], clock=now.timestamp)
        previewed_interval = queue.preview_intervals()[grade]
        queue.grade_card(grade)
        expected, _ = scheduler.review_card(expected, fsrs.Rating(grade), now)
        actual = scheduling.get_latest_reviews(store, ["mine/0"])["mine/0"]
        assert actual.stability == expected.stability
        assert actual.due_at == pytest.approx(expected.due.timestamp(), abs=3600)  # Summer time.
        assert previewed_interval == actual.interval_text
        now = expected.due


def test_intervals_of_a_new_card(store):
    expected = {1: "10 min", 2: "15 min", 3: "2 days", 4: "8 days"}
    assert make_queue(store).preview_intervals() == expected


@pytest.mark.parametrize("cram", [False, True])
def test_undo_reverts_every_grade(store, cram):
    queue, rng, states = make_queue(store, cram=cram), random.Random(1), []
    while queue.card:
        states.append((join_fronts(queue.pending), compute_progress(store, CARDS, NOON)))
        queue.grade_card(rng.randint(1, 4))
    assert len(states) > len(CARDS)
    while queue.undo_grade():
        assert (join_fronts(queue.pending), compute_progress(store, CARDS, NOON)) == states.pop()
    assert not states


def test_undo_keeps_the_review_of_another_process(store):
    first, second = make_queue(store), make_queue(Store.open(), 0.01)
    grade_cards(first, 1)
    grade_cards(second, 4)
    first.undo_grade()
    assert scheduling.count_reviews_by_card(store) == {"mine/0": (1, 0)}


def test_a_cram_takes_the_weakest_first_repeats_misses_and_saves_nothing(store):
    grade_cards(make_queue(store), 4, 3, 1)
    expected = compute_progress(store, CARDS, NOON)
    cram = make_queue(store, cards=CARDS[:4], cram=True)
    assert join_fronts(cram.pending) == "q2 q3 q1 q0"
    grade_cards(cram, 1, 2, 3, 4)
    assert join_fronts(cram.pending) == "q2"
    assert compute_progress(store, CARDS, NOON) == expected


def test_a_deck_is_chosen_by_name_with_its_subdecks():
    cards = [*CARDS, Card("x/1", "sub", "a", deck="B::Part"), Card("x/2", "no", "a", deck="Bio")]
    assert join_fronts(filter_by_deck(cards, resolve_deck_name(cards, "b"))) == "q1 q3 q5 q7 q9 sub"
    with pytest.raises(UserError, match="Did you mean 'Bio'"):
        resolve_deck_name(cards, "Bioo")


def test_marks_go_from_read_to_learned_to_due(store):
    groups = {"mine": [card.id for card in CARDS[:2]]}
    store.mark_page_read("mine")
    queue = make_queue(store, cards=CARDS[:2])
    grade_cards(queue, 3)
    assert compute_marks(store, groups, NOON) == {"mine": "read"}
    grade_cards(queue, 3)
    assert compute_marks(store, groups, NOON) == {"mine": "learned"}
    assert compute_marks(store, groups, NOON + 2 * DAY) == {"mine": "due"}


def test_progress_counts_reviews(store):
    grade_cards(make_queue(store), 3, 1, 4)
    report = json.loads(json.dumps(asdict(compute_progress(store, CARDS, NOON))))
    assert [report[key] for key in ("reviews", "due", "new", "learned")] == [3, 1, 7, 2]
    assert [(row["topic"], row["mastery"]) for row in report["topics"]] == [("A", 0.4), ("B", 0)]
    assert report["weakest"] == [{"concept": "bias", "title": "Bias", "answers": 3, "misses": 1}]
    forecast = {day["date"]: day["due"] for day in report["upcoming"] if day["due"]}
    assert forecast == {"2030-01-07": 1, "2030-01-09": 1, "2030-01-15": 1}
