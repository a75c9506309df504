"""What has been read, what is learned, and what is due."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta
from statistics import fmean

from mlscope.content.concepts.library import get_concept_topics, load_syllabus
from mlscope.content.concepts.page import Card
from mlscope.content.exercises.library import load_exercise, load_exercise_topics
from mlscope.content.storage.store import Store
from mlscope.study import results, scheduling
from mlscope.study.cards import remove_duplicate_cards
from mlscope.study.scheduling import Review, ReviewCount

FORECAST_DAYS = 14
MAX_WEAK_CONCEPTS = 5
RECENT_ANSWER_COUNT = 10
"""Only this many of a concept's checked answers count toward mastery, so early mistakes expire."""

# The fields of these classes are the JSON keys of `mlscope progress`.


@dataclass(frozen=True)
class TopicMastery:
    topic: str
    """A built-in topic, or one of the user's decks."""
    cards: int
    seen: int
    learned: int
    due: int
    mastery: float
    """The mean score of its cards (1 if learned), answered concepts and passed exercises (1)."""
    answers: int
    correct: int


@dataclass(frozen=True)
class WeakConcept:
    concept: str
    title: str
    answers: int
    misses: int


@dataclass(frozen=True)
class DueForecast:
    date: str
    due: int


@dataclass(frozen=True)
class Progress:
    reviews: int
    """The number of card reviews ever saved."""
    due: int
    new: int
    learned: int
    cards: int
    read: int
    concepts: int
    solved: dict[str, str]
    topics: list[TopicMastery]
    weakest: list[WeakConcept]
    upcoming: list[DueForecast]
    """From today, which includes whatever is overdue."""
    answers: int
    """The number of checked answers, from ask mode, topic tests and exams."""
    correct: int
    wrong_submissions: dict[str, int]
    exams: list[results.ExamScore]
    exercises: list[str]


def compute_progress(store: Store, cards: Iterable[Card], now: float | None = None) -> Progress:
    now = time.time() if now is None else now
    cards = list(cards)
    unique_cards = remove_duplicate_cards(cards)
    latest = scheduling.get_latest_reviews(store, (card.id for card in cards))
    review_counts = scheduling.count_reviews_by_card(store)
    answers = results.get_answers_by_concept(store)
    reviews_by_deck = defaultdict(list)
    for card in cards:
        reviews_by_deck[card.deck].append(latest.get(card.id))
    due_counts = Counter(review.count_days_until_due(now) for review in latest.values())
    passed_ids = results.get_passed_exercises(store)
    passed_counts = Counter(
        get_concept_topics().get(load_exercise(id).concept)
        for id in passed_ids
        if id in load_exercise_topics()
    )
    today = scheduling.get_study_date(now)
    return Progress(
        reviews=sum(count.total for count in review_counts.values()),
        due=due_counts[0],
        new=sum(card.id not in latest for card in unique_cards),
        learned=sum(review.is_learned for review in latest.values()),
        cards=len(unique_cards),
        read=len(store.get_read_pages() & get_concept_topics().keys()),
        concepts=len(get_concept_topics()),
        solved=results.get_solved_challenges(store),
        topics=[
            _compute_mastery(deck, reviews, answers, passed_counts[deck], now)
            for deck, reviews in reviews_by_deck.items()
        ],
        weakest=_find_weak_concepts(unique_cards, review_counts, answers),
        upcoming=[
            DueForecast(str(today + timedelta(days)), due_counts[days])
            for days in range(FORECAST_DAYS)
        ],
        answers=sum(map(len, answers.values())),
        correct=sum(map(sum, answers.values())),
        wrong_submissions=results.count_wrong_submissions(store),
        exams=results.get_exam_scores(store),
        exercises=passed_ids,
    )


def _compute_mastery(
    topic: str,
    reviews: list[Review | None],
    answers: Mapping[str, list[bool]],
    passed_count: int,
    now: float,
) -> TopicMastery:
    seen = [review for review in reviews if review]
    learned_count = sum(review.is_learned for review in seen)
    by_concept = [answers[id] for id in load_syllabus().get(topic, ()) if id in answers]
    accuracies = [fmean(outcomes[-RECENT_ANSWER_COUNT:]) for outcomes in by_concept]
    scores = [*accuracies, *[1.0] * passed_count]
    return TopicMastery(
        topic,
        cards=len(reviews),
        seen=len(seen),
        learned=learned_count,
        due=sum(not review.count_days_until_due(now) for review in seen),
        mastery=(learned_count + sum(scores)) / (len(reviews) + len(scores)),
        answers=sum(map(len, by_concept)),
        correct=sum(map(sum, by_concept)),
    )


def _find_weak_concepts(
    cards: list[Card], review_counts: Mapping[str, ReviewCount], answers: Mapping[str, list[bool]]
) -> list[WeakConcept]:
    """Return the concepts with the highest miss rate, over reviews and checked answers."""
    totals = Counter({id: len(outcomes) for id, outcomes in answers.items()})
    misses = Counter({id: outcomes.count(False) for id, outcomes in answers.items()})
    for card in cards:
        if card.concept and card.id in review_counts:
            totals[card.concept] += review_counts[card.id].total
            misses[card.concept] += review_counts[card.id].missed
    topics = get_concept_topics()
    # The extra answer keeps a single miss from outranking a series of misses.
    ranked_ids = sorted(
        (id for id in +misses if id in topics), key=lambda id: -misses[id] / (totals[id] + 1)
    )
    return [
        WeakConcept(id, load_syllabus()[topics[id]][id], totals[id], misses[id])
        for id in ranked_ids[:MAX_WEAK_CONCEPTS]
    ]
