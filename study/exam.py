"""Mock exams and topic tests: drawing a paper, answering it, and scoring it."""

import time
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice, zip_longest
from random import Random
from typing import NamedTuple

from mlscope.content.concepts.library import get_concept_topics, load_page, load_syllabus
from mlscope.content.errors import UserError, find_name
from mlscope.content.storage.store import Store
from mlscope.labs.core.address import Address
from mlscope.labs.core.questions import Question, Verdict
from mlscope.labs.core.registry import load_lab_class
from mlscope.labs.core.view import move_to_step, open_view
from mlscope.study.problems.problem import Problem, ProblemGenerator
from mlscope.study.problems.registry import CALCULATIONS, CHOICES
from mlscope.study.results import build_answer_statement

DEFAULT_QUESTION_COUNT = 20
MAX_QUESTION_COUNT = 200
TOPIC_TEST_QUESTION_COUNT = 5
MINUTES_PER_QUESTION = 2
MAX_RANDOM_SEED = 99_999
MAX_DRAWS_PER_QUESTION = 8
MAX_LAB_STEPS_TRIED = 6


ProblemSource = Callable[[Random], Problem | None]


@dataclass(frozen=True)
class ExamQuestion:
    id: str
    question: Question
    lab: str | None
    """The address of the lab state that explains the answer."""

    @property
    def topic(self) -> str:
        return get_concept_topics()[self.question.concept]


@dataclass(frozen=True)
class Paper:
    title: str
    seed: int
    questions: tuple[ExamQuestion, ...]


class TopicScore(NamedTuple):
    topic: str
    score: int
    max_score: int


def draw_paper(
    topic: str | None = None, count: int = DEFAULT_QUESTION_COUNT, seed: int | None = None
) -> Paper:
    """Return `count` distinct questions, spread over the topics. A seed fixes the paper."""
    topics = list(load_syllabus())
    if topic is not None:
        topics = [topic := find_name(topic, topics, "topic")]
    seed = Random().randint(1, MAX_RANDOM_SEED) if seed is None else seed
    rng = Random(seed)
    questions = list(islice(_iter_questions(topics, count, rng), count))
    if len(questions) < count:
        raise UserError(f"{topic} has too few questions for --count {count}. Try {len(questions)}.")
    order = {concept_id: index for index, concept_id in enumerate(get_concept_topics())}
    questions.sort(key=lambda each: order[each.question.concept])
    numbered = (replace(each, id=f"q{number}") for number, each in enumerate(questions, 1))
    return Paper(f"Exam: {topic}" if topic else "Exam", seed, tuple(numbered))


def _iter_questions(topics: list[str], count: int, rng: Random) -> Iterator[ExamQuestion]:
    """Take one source from each topic in turn, and skip any question that was drawn before."""
    source_lists = [_list_sources(topic, rng) for topic in rng.sample(topics, len(topics))]
    sources = [source for group in zip_longest(*source_lists) for source in group if source]
    drawn_keys = set()
    for draw_problem in islice(cycle(sources), MAX_DRAWS_PER_QUESTION * count):
        problem = draw_problem(rng)
        key = problem and (problem.question.prompt, problem.question.answer)
        if problem and key not in drawn_keys:
            drawn_keys.add(key)
            yield ExamQuestion("", problem.question.shuffle_choices(str(rng.random())), problem.lab)


def _list_sources(topic: str, rng: Random) -> list[ProblemSource]:
    """Return a topic's sources, with the kinds of question interleaved."""
    concept_ids = list(load_syllabus()[topic])
    groups: list[list[ProblemSource]] = [
        [
            partial(_draw_concept_problem, id, generators[id])
            for id in concept_ids
            if id in generators
        ]
        for generators in (CALCULATIONS, CHOICES)
    ]
    for group in groups:
        rng.shuffle(group)
    rng.shuffle(groups)
    sources = [source for pair in zip_longest(*groups) for source in pair if source]
    # A lab takes far longer to run than a generator, so it is one source for the whole topic.
    sources.insert(rng.randint(0, len(sources)), partial(_draw_lab_problem, concept_ids))
    return sources


def _draw_concept_problem(concept_id: str, generator: ProblemGenerator, rng: Random) -> Problem:
    question, lab = generator(rng)
    return Problem(replace(question, concept=concept_id), lab or load_page(concept_id).lab)


def _draw_lab_problem(concept_ids: list[str], rng: Random) -> Problem | None:
    """Run one concept's lab with a fresh seed, and return a question that needs no screen."""
    address = Address.parse(load_page(rng.choice(concept_ids)).lab or "").without("panel")
    lab_class = load_lab_class(address.lab)
    if "seed" not in lab_class.get_settings():
        return None
    address = address.set("seed", str(rng.randint(1, MAX_RANDOM_SEED)))
    with suppress(UserError):  # A page's settings may not suit every seed's data.
        step_count = open_view(move_to_step(address, 0)).lab.last_step
        for step in rng.sample(range(step_count), min(step_count, MAX_LAB_STEPS_TRIED)):
            question = open_view(move_to_step(address, step)).question
            if question and question.is_self_contained and question.concept in concept_ids:
                # On a paper, no lab is in view to say what the prompt is about.
                question = replace(question, prompt=f"({lab_class.title}) {question.prompt}")
                return Problem(question, str(move_to_step(address, step + 1)))
    return None


class Exam:
    """One attempt at a paper. Each answer is saved as it is given."""

    def __init__(
        self,
        store: Store,
        paper: Paper,
        minutes: float | None = None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.store, self.paper, self.minutes, self.clock = store, paper, minutes, clock
        self.responses: dict[int, str] = {}
        """By the question's index."""
        self._id, self._started_at = uuid.uuid4().hex, time.time()
        self._deadline = None if minutes is None else clock() + 60 * minutes
        self._is_handed_in = False

    @property
    def remaining_seconds(self) -> float | None:
        """None if the exam has no time limit."""
        return None if self._deadline is None else max(0, self._deadline - self.clock())

    @property
    def is_finished(self) -> bool:
        return self._is_handed_in or self.remaining_seconds == 0

    @property
    def is_timed_out(self) -> bool:
        return self.is_finished and not self._is_handed_in

    @property
    def has_instant_feedback(self) -> bool:
        """An untimed test marks each answer at once, after which it cannot be changed."""
        return self.minutes is None

    def finish(self) -> None:
        self._is_handed_in = not self.is_timed_out

    def submit_answer(self, index: int, response: str) -> None:
        """Record an answer, unless the exam is over. Text that is no number raises UserError."""
        if self.is_finished or (self.has_instant_feedback and index in self.responses):
            return
        paper, item = self.paper, self.paper.questions[index]
        is_correct = item.question.check_answer(response).is_correct
        exam_row = (self._id, paper.title, paper.seed, len(paper.questions), self._started_at)
        self.store.write(
            [
                ("INSERT OR IGNORE INTO exams VALUES (?, ?, ?, ?, ?)", exam_row),
                build_answer_statement(
                    self._id, item.id, item.question.concept, response, is_correct
                ),
            ]
        )
        self.responses[index] = response

    def get_verdict(self, index: int) -> Verdict:
        question = self.paper.questions[index].question
        if index in self.responses:
            return question.check_answer(self.responses[index])
        return Verdict(False, question.format_solution())

    def compute_topic_scores(self) -> list[TopicScore]:
        outcomes = defaultdict(list)
        for index, item in enumerate(self.paper.questions):
            outcomes[item.topic].append(self.get_verdict(index).is_correct)
        return [TopicScore(topic, sum(each), len(each)) for topic, each in outcomes.items()]


def start_topic_test(store: Store, topic: str) -> Exam:
    """Return a short untimed test, as ends each topic of the course."""
    paper = draw_paper(topic, TOPIC_TEST_QUESTION_COUNT)
    return Exam(store, replace(paper, title=f"Test: {topic}"))
