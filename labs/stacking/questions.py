"""The stacking lab's questions about the next base model."""

from mlscope.labs.core.formatting import format_count, format_number
from mlscope.labs.core.questions import Question, make_choice_question
from mlscope.labs.stacking.result import StackingResult


def ask_about_model(result: StackingResult, step: int) -> Question | None:
    """Ask about the base model that `step` adds."""
    name, current = result.names[step - 1], result.rounds[step - 1]
    in_sample, out_of_fold = map(format_number, (current.base_scores.train, current.fold_score))
    if step % 2 == 0:
        features = format_count(current.columns.stop, "column")
        return make_choice_question(
            f"Base model {step} is {name}. What is the meta-learner then fitted to?",
            f"The predictions of all {step} base models",
            f"It is refitted on {features} of predictions, and so every weight can change.",
            {
                "The residuals of the stack so far": "Fitting residuals is boosting.",
                "The table's own features": "Only the base models see those.",
                f"Nothing: it averages the {step} models equally": (
                    "That is voting. Stacking learns the weights."
                ),
            },
            is_self_contained=True,
            hidden_panels=("predictions",),
        )
    return make_choice_question(
        f"The next base model is {name}. Its {result.data.score_label} is {in_sample} on the rows "
        f"that it was trained on, and {out_of_fold} out of fold. Which predictions should the "
        "meta-learner use?",
        "Its out-of-fold predictions",
        f"Only those show how it does on new rows: {out_of_fold}, against {in_sample}.",
        {
            "Its predictions for the rows that it was trained on": (
                "That is a leak: a model that memorizes would get the most weight."
            ),
            "Its predictions for the test rows": "Training on those would spoil the test.",
        },
        is_self_contained=True,
        hidden_panels=("caption", "predictions"),
    )
