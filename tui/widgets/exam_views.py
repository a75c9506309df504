"""What the exam's two screens draw: a marker for each question, scores, and a question's review."""

from collections.abc import Sequence

from mlscope.labs.core.panels import StyledText, StyleRole
from mlscope.study.exam import Exam, TopicScore
from mlscope.tui.rendering.answers import draw_text, draw_verdict
from mlscope.tui.rendering.lines import Drawing, Line, fit_line, flow_items, make_gap, measure_width
from mlscope.tui.rendering.theme import Theme

MARKER_WIDTH = 3


def draw_markers(exam: Exam, current_index: int, theme: Theme, width: int) -> Line:
    """Draw as many markers as fit, around the current question's."""
    question_count, visible_count = len(exam.paper.questions), (width - 1) // MARKER_WIDTH
    start = max(0, min(current_index - visible_count // 2, question_count - visible_count))
    line = [make_gap(1)]
    for index in range(start, min(question_count, start + visible_count)):
        marker = _get_marker(exam, index)
        text = f"[{marker.text}]" if index == current_index else f" {marker.text} "
        line.append(theme.make_segment(text, marker.role, bold=index == current_index))
    return line


def _get_marker(exam: Exam, index: int) -> StyledText:
    if exam.is_finished or (exam.has_instant_feedback and index in exam.responses):
        is_correct = exam.get_verdict(index).is_correct
        return StyledText("✓", "good") if is_correct else StyledText("✗", "bad")
    return StyledText("●", "accent") if index in exam.responses else StyledText("·", "muted")


def draw_topic_scores(
    scores: Sequence[TopicScore], theme: Theme, width: int, max_height: int
) -> list[Line]:
    """Draw the weakest topics first: in aligned columns if those fit, and else run together."""
    items = []
    for topic, score, max_score in sorted(scores, key=lambda each: each.score / each.max_score):
        role: StyleRole = "good" if score == max_score else "bad"
        fraction = theme.make_segment(f"{score}/{max_score}", role)
        items.append([fraction, theme.make_segment(f" {topic}")])
    column_count = max(1, (width + 1) // (max(map(measure_width, items)) + 1))
    if len(items) > column_count * max_height:
        return flow_items(items, width, theme, spacing=3)
    cells = [fit_line(item, width // column_count, theme) for item in items]
    return flow_items(cells, width, theme, spacing=0)


def draw_review(exam: Exam, index: int, theme: Theme, width: int, height: int) -> Drawing:
    question, response = exam.paper.questions[index].question, exam.responses.get(index, "")
    lines = draw_text(question.prompt, width, theme, bold=True)
    lines += [[], *draw_verdict(question, response, exam.get_verdict(index), width, theme), []]
    return Drawing(lines + draw_text(question.working, width, theme))
