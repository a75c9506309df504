"""Progress as panels, for the screen and the command alike."""

import math
from collections.abc import Mapping
from datetime import date

from mlscope.content.concepts.library import load_all_pages
from mlscope.content.concepts.page import Page
from mlscope.content.exercises.library import load_exercise, load_exercise_topics
from mlscope.content.latex.formulas import convert_formulas
from mlscope.content.notes import repository
from mlscope.content.storage.store import Store
from mlscope.labs.core.formatting import format_count
from mlscope.labs.core.panels import StyledText, TablePanel, TextPanel
from mlscope.study.progress import Progress, TopicMastery
from mlscope.study.results import get_submitted_goals

MAX_FORECAST_BAR_WIDTH = 14
MAX_METER_WIDTH = 30
FIGURE_COLUMNS_WIDTH = 42
MAX_LISTED_EXAMS = 5


def summarize_progress(progress: Progress) -> str:
    return (
        f"{progress.due:,} due, "
        f"{progress.learned:,} of {format_count(progress.cards, 'card')} learned, "
        f"{progress.read} of {progress.concepts} pages read, "
        f"{format_count(progress.reviews + progress.answers, 'answer')}"
    )


def summarize_practice(progress: Progress) -> str:
    challenges = format_count(len(progress.solved), "challenge")
    return f"{challenges} solved, {format_count(len(progress.exercises), 'exercise')} passed"


def build_mastery_panel(progress: Progress, width: int) -> TablePanel:
    """The meters take the room that the names and the figures leave in `width`."""
    name_width = min(width // 2, max(len(each.topic) for each in progress.topics))
    meter_width = max(0, min(MAX_METER_WIDTH, width - name_width - FIGURE_COLUMNS_WIDTH))
    rows = [
        (
            each.topic,
            _format_meter(each, meter_width),
            each.learned,
            each.cards,
            each.due,
            f"{each.correct:,} of {each.answers:,}" if each.answers else None,
        )
        for each in progress.topics
    ]
    last_title = "correct" if progress.answers else ""  # Without answers, the column is empty.
    return TablePanel("Mastery", ("topic", "", "learned", "cards", "due", last_title), rows)


def _format_meter(topic: TopicMastery, width: int) -> StyledText:
    """Return a bar that is full only at 100%, and empty only at 0%."""
    percent = max(math.floor(100 * topic.mastery + 1e-9), topic.mastery > 0)
    filled_width = min(width, max(percent * width // 100, percent > 0))
    bar = f"{'▇' * filled_width}{'·' * (width - filled_width)} {percent:3}%"
    return StyledText(bar, "good" if percent else "muted")


def build_weakest_panel(progress: Progress) -> TablePanel | TextPanel:
    title = "Weakest concepts"
    if not progress.weakest:
        return TextPanel(title, [StyledText("Nothing has been missed yet.", "muted")])
    rows = [(each.title, f"{each.misses} of {each.answers}") for each in progress.weakest]
    return TablePanel(title, ("concept", "missed"), rows)


def build_upcoming_panel(progress: Progress) -> TablePanel | TextPanel:
    title, forecast = "Reviews to come", progress.upcoming
    max_due = max(day.due for day in forecast)
    if not max_due:
        return TextPanel(title, [StyledText(f"None in the next {len(forecast)} days.", "muted")])
    dates = [date.fromisoformat(day.date) for day in forecast[2:]]
    names = ["today", "tomorrow", *(f"{each:%a} {each.day} {each:%b}" for each in dates)]
    rows = [
        (
            name,
            day.due,
            StyledText("▇" * math.ceil(MAX_FORECAST_BAR_WIDTH * day.due / max_due), "train"),
        )
        for name, day in zip(names, forecast, strict=True)
        if day.due
    ]
    return TablePanel(title, ("day", "due", ""), rows)


def get_challenge_goals(store: Store, handout: Page | None = None) -> dict[str, str]:
    """Return each challenge's goal by its id. A closed handout's come from the submissions."""
    pages = [*load_all_pages(), *repository.list_user_pages(store), *filter(None, [handout])]
    goals = {challenge.id: challenge.goal for page in pages for challenge in page.challenges}
    return get_submitted_goals(store) | goals


def get_goal(challenge_id: str, goals: Mapping[str, str]) -> str:
    """A version-1 store kept no goal for a handout that was never added."""
    goal = convert_formulas(goals.get(challenge_id, ""))
    return goal or f"A handout's challenge, {challenge_id.partition('/')[2]!r}"


def build_practice_panel(progress: Progress, goals: Mapping[str, str]) -> TextPanel:
    """List tests, challenges and exercises, each newest first."""
    lines: list[str | StyledText] = []
    if progress.exams:
        lines.append(StyledText("Tests and exams", "accent"))
        for exam in progress.exams[:MAX_LISTED_EXAMS]:
            lines.append(f"{exam.score} of {exam.max_score}  {exam.title}, {exam.date}")
        lines.append("")

    challenge_count = len(goals.keys() | progress.solved.keys())
    heading = f"Challenges: {len(progress.solved)} of {challenge_count} solved"
    lines.append(StyledText(heading, "accent"))
    challenge_ids = dict.fromkeys([*reversed(progress.solved), *progress.wrong_submissions])
    for challenge_id in challenge_ids:
        mark = "✓" if challenge_id in progress.solved else "○"
        wrong_count = progress.wrong_submissions.get(challenge_id, 0)
        remark = f" ({format_count(wrong_count, 'wrong submission')})" if wrong_count else ""
        lines.append(f"{mark} {get_goal(challenge_id, goals)}{remark}")
    if not challenge_ids:
        lines.append(StyledText("Press c in the explorer for one.", "muted"))

    exercise_ids = load_exercise_topics().keys()
    titles = [load_exercise(id).title for id in reversed(progress.exercises) if id in exercise_ids]
    lines += ["", StyledText(f"Exercises: {len(titles)} of {len(exercise_ids)} passed", "accent")]
    if not titles:
        lines.append(StyledText("Press w in the explorer for one.", "muted"))
    return TextPanel("Practice", [*lines, *(f"✓ {title}" for title in titles)])
