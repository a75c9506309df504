"""The tuning lab's questions about the next candidate, or about the winner."""

from mlscope.labs.common.equations import format_list
from mlscope.labs.common.folds import MAX_ADDENDS, format_fold_mean
from mlscope.labs.core.formatting import format_number
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.tuning.result import TuningResult


def ask_about_step(result: TuningResult, step: int) -> Question | None:
    candidate_count = len(result.cells)
    if step == candidate_count + 2:
        return make_choice_question(
            f"The best of {candidate_count} candidates is chosen by its cross-validation score. "
            "On average, how does that score compare with the winner's performance on new rows?",
            "It is too high",
            "Each score has noise, and choosing the highest also chooses lucky noise.",
            {
                "It is right, since validation rows were never trained on": (
                    "They chose the winner, which is a use of them."
                ),
                "It is too low": "Refitting on more rows helps a little, but selection adds luck.",
            },
            concept="nested-cross-validation",
            is_self_contained=True,
        )
    if step == candidate_count + 3:
        return make_choice_question(
            "A table has many rows for each patient, and the model will be used on new patients. "
            "How should its folds be cut?",
            "Keep each patient's rows in one fold",
            "Validation must mimic use: a patient who is validated on must be unseen.",
            {
                "Shuffle all the rows": (
                    "The model could then recognize patients, which is leakage."
                ),
                "Stratify by the target": (
                    "That keeps the classes' shares, but still divides patients."
                ),
            },
            concept="time-series-split",
            is_self_contained=True,
        )
    if step > candidate_count:
        return None
    scores = result.score_candidate(step - 1).validation.tolist()
    if step % 2 and len(scores) <= MAX_ADDENDS:
        return make_number_question(
            f"With {result.format_candidate(step - 1)}, the folds score "
            f"{format_list(scores)}. What is its cross-validation score?",
            sum(scores) / len(scores),
            f"It is their mean: {format_fold_mean(scores)}.",
            {max(scores): "That is the best fold, which overrates the candidate."},
            tolerance=0.002,
            is_self_contained=True,
            hidden_panels=("caption", "headline", "ranking", "heat-map"),  # Candidates often tie.
        )
    return _ask_for_best(result, step) if step > 1 else None


def _ask_for_best(result: TuningResult, step: int) -> Question | None:
    indices = result.find_best_so_far(step - 1), step - 1
    scores = [result.score_candidate(index) for index in indices]
    options = [
        f"Candidate {index + 1}: train {format_number(each.train.mean())}, "
        f"validation {format_number(each.mean, 4)}"
        for index, each in zip(indices, scores, strict=True)
    ]
    if abs(scores[0].mean - scores[1].mean) < 2e-4:
        return None
    return make_choice_question(
        "Which of these two does the search keep as its best?",
        options[indices.index(result.find_best_so_far(step))],
        "The higher validation score wins.",
        dict.fromkeys(options, "Only validation counts: a training score rewards memorizing."),
        is_self_contained=True,
    )
