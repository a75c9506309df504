"""AdaBoost's rounds as text and plots: the error, the vote and the rows' weights."""

import math
from collections.abc import Sequence
from itertools import islice
from operator import truediv
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats, Labels
from mlscope.algorithms.ensembles.adaboost import (
    AdaBoostClassifier,
    TerminationReason,
    update_weights,
)
from mlscope.labs.boosting.presenter import RoundPresenter
from mlscope.labs.boosting.result import convert_raw_scores, iter_votes
from mlscope.labs.common.ensembles import (
    MAX_LISTED,
    keep_latest,
    list_class_totals,
)
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.tree_formatter import TreeFormatter
from mlscope.labs.core.formatting import (
    format_class_name,
    format_compact,
    format_count,
    format_equation,
    format_exact,
    format_number,
    format_percent,
)
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Bar, BarPanel, Panel, StyledText
from mlscope.labs.core.questions import Question, make_choice_question, make_number_question
from mlscope.labs.core.samples import Predictions, Sample

HIGH_WEIGHT, LOW_WEIGHT = 2, 0.25  # Times the mean weight.
ERROR_DIGITS = 5  # Of an error: most often enough for three decimals of its vote.


class AdaBoostPresenter(RoundPresenter):
    loss_name = "exp. loss"

    @property
    def learner_name(self) -> str:
        return "stump" if self.model.estimator.max_depth == 1 else "tree"

    @property
    def row_count(self) -> int:
        return len(self.data.train)

    @property
    def class_count(self) -> int:
        return len(self.data.classes)

    @property
    def errors(self) -> list[float]:
        return [math.nan, *self.model.estimator_errors_]

    @property
    def votes(self) -> list[float]:
        return [math.nan, *self.model.estimator_weights_]

    def build_caption(self, step: int) -> str:
        if not step:
            start = f"Each row starts with weight {self._initial_weight}."
            if not self.result.last_step:
                return f"{start} {self._rejection_sentence} A larger max_depth may do better."
            learner = "stump (a tree with one split)" if self.learner_name == "stump" else "tree"
            return (
                f"{start} Each step fits a {learner} to the weighted rows, gives it a vote, and "
                "moves weight to the rows that it misclassifies. With no votes yet the classes "
                "tie, and the first is predicted."
            )
        error, vote, name = (
            self.errors[step],
            self.votes[step],
            f"{self.learner_name.title()} {step}",
        )
        if not error:
            return (
                f"{name} misclassifies none of the {self.row_count:,} rows, so ln((1 − 0)/0) "
                "would be infinite. Boosting stops here, and gives it a vote of 1, as scikit-learn "
                "does."
            )
        leaf_classes = set(self._get_leaf_classes(step).tolist())
        if len(leaf_classes) == 1:
            class_name = format_class_name(self.data.classes[leaf_classes.pop()])
            name += f" says {class_name} in every leaf, and"
        misclassified = format_count(self.result.reweightings[step].misclassified_count, "row")
        sentences = [
            f"{name} misclassifies {misclassified}. Its weighted error is "
            f"{format_compact(error, ERROR_DIGITS)}, so its vote is {self._format_vote(step)}."
        ]
        if self.class_count == 2:
            sentences.append(
                f"Many books halve it, to {format_number(vote / 2)}, with the same predictions."
            )
        if (
            step == self.result.last_step
            and self.model.termination_reason_ is TerminationReason.CHANCE
        ):
            sentences.append(self._rejection_sentence)
        else:
            factor = format_equation("e^{}", math.exp, format_number(math.exp(vote)), vote)
            sentences.append(
                f"Misclassified rows' weights are multiplied by {factor}, then all rescaled."
            )
        return " ".join(sentences)

    def _get_leaf_classes(self, step: int) -> Labels:
        """Return the class of each leaf. A split can make them purer, and leave them agreeing."""
        formatter = self.get_formatter(step)
        return formatter.predictions[formatter.tree.leaves]

    def _format_vote(self, step: int) -> str:
        error, others = self.errors[step], self.class_count - 1
        template = "ln({}/{})" + (f" + ln {others}" if others > 1 else "")
        if self.model.learning_rate != 1:
            factor = template if others == 1 else f"({template})"
            template = f"{format_exact(self.model.learning_rate)} × {factor}"

        def compute_vote(accuracy: float, error: float) -> float:
            return self.model.learning_rate * math.log(others * accuracy / error)

        return format_equation(
            template,
            compute_vote,
            format_number(self.votes[step]),
            1 - error,
            error,
            digits=ERROR_DIGITS,
        )

    @property
    def _initial_weight(self) -> str:
        return f"1/{self.row_count:,} = {format_number(1 / self.row_count)}"

    @property
    def _vote_formula(self) -> str:
        if self.class_count == 2:
            return "rate × ln((1 − ε)/ε)"
        return f"rate × (ln((1 − ε)/ε) + ln {self.class_count - 1})"

    @property
    def _rejection_sentence(self) -> str:
        subject = "No stump beats chance: the best"
        if self.learner_name == "tree":
            subject = "The next tree does not beat chance: it"
        error_text = format_percent(self.model.rejected_error_)
        return (
            f"{subject} misclassifies {error_text} of the weight, "
            "so its vote is 0 and boosting stops."
        )

    def build_metrics(self, step: int) -> dict[str, float]:
        return {
            "error": self.errors[step],
            "vote": self.votes[step],
            "largest_weight": self.result.reweightings[step].max_weight,
        }

    def build_plots(self, step: int, sample: Sample | None) -> list[Panel]:
        after, before = (
            self.row_count * self.result.reweightings[index].weights
            for index in (step, max(step - 1, 0))
        )
        is_high = after >= HIGH_WEIGHT
        learner_emphasis = 1 * (before >= HIGH_WEIGHT) - (before < LOW_WEIGHT)
        predicted = None
        if step:
            formatter = self.get_formatter(step)
            predicted = formatter.predictions[formatter.tree.apply(self.result.boundary.X)]
        return [
            self.result.boundary.build_plot(
                "Ensemble",
                self.result.rounds[step].regions if step else None,
                emphasis=self.expand_emphasis(1 * is_high),
                sample=sample,
                note=f"highlighted: weight ≥ {HIGH_WEIGHT} × the mean" if is_high.any() else "",
            ),
            self.result.boundary.build_plot(
                "Learner",
                predicted,
                emphasis=self.expand_emphasis(learner_emphasis),
                sample=sample,
                note="highlighted: high weight; small dots: low" if step else "no learner yet",
            ),
        ]

    def build_row_list(self, step: int) -> Panel:
        data, reweighting = self.data, self.result.reweightings[step]
        weights, is_misclassified = reweighting.weights, reweighting.is_misclassified
        order, note = np.arange(len(weights)), "× just misclassified"
        if len(weights) > MAX_LISTED:
            order = np.argsort(-weights, kind="stable")[:MAX_LISTED]
            note = f"largest; {note}{self.sampling_remark}"
        bars = [
            Bar(
                f"row {data.row_indices[row] + 1}",
                weights[index],
                int(data.y[row]),
                "×" * is_flagged,
            )
            for index, row, is_flagged in zip(
                order,
                self.result.tracked_indices[order],
                is_misclassified[order].tolist(),
                strict=True,
            )
        ]
        return BarPanel(
            "Weights",
            bars,
            max(each.max_weight for each in self.result.reweightings[: step + 1]),
            note=note if step else "",
        )

    def build_working(self, step: int) -> list[str | StyledText]:
        if not step:
            return [
                f"weight = {self._initial_weight}",
                "ε = Σ weights of the misclassified rows",
                f"vote = {self._vote_formula}",
            ]
        error, vote = self.errors[step], self.votes[step]
        rows = format_count(self.result.reweightings[step].misclassified_count, "misclassified row")
        lines: list[str | StyledText] = [
            f"ε = weight of {rows} = {format_compact(error, ERROR_DIGITS)}"
        ]
        if not error:
            return [*lines, StyledText("vote = 1, by convention", "accent")]
        growth = math.exp(vote)
        total = error * growth + 1 - error
        parts = error, growth, 1 - error
        new_total = format_equation(
            "{} × {} + {}",
            lambda e, g, rest: e * g + rest,
            format_number(total),
            *parts,
            digits=ERROR_DIGITS,
        )
        misclassified_factor = format_equation(
            "{}/{}", truediv, format_number(growth / total), growth, total
        )
        correct_factor = format_equation(
            "1/{}", lambda total: 1 / total, format_number(1 / total), total
        )
        return [
            *lines,
            StyledText(f"vote = {self._format_vote(step)}", "accent"),
            f"e^vote = {format_number(growth)}",
            f"new total = {new_total}",
            f"factor if misclassified = {misclassified_factor}",
            f"factor if correct = {correct_factor}",
            f"Those rows now hold {format_percent(error * growth / total)} of the weight.",
        ]

    def get_formatter(self, step: int) -> TreeFormatter:
        tree = self.model.estimators_[step - 1].tree_
        return TreeFormatter(
            tree, self.data, lambda node: self.data.format_outcome(tree.value[node].argmax())
        )

    def explain_sample(self, step: int, sample: Sample) -> list[str | StyledText]:
        data, totals, votes = self.data, np.zeros(self.class_count), []
        for number, learner in enumerate(self.model.estimators_[:step], 1):
            choice = int(learner.predict(sample.x[None])[0])
            totals[choice] += self.votes[number]
            vote = (
                f"{format_number(self.votes[number])} for {format_class_name(data.classes[choice])}"
            )
            votes.append(StyledText(f"{self.learner_name} {number}: {vote}", choice))
        heading = f"Votes of {format_count(step, self.learner_name)}:"
        return [heading, *list_class_totals(data, totals), "", *keep_latest(votes)]

    def ask_about_round(self, step: int) -> Question | None:
        """Questions about the vote, the rows that gain weight and their new total take turns."""
        error, vote, rate = self.errors[step], self.votes[step], self.model.learning_rate
        if not error:
            return None
        name = f"{self.learner_name.title()} {step}"
        situation = f"{name} has a weighted error ε of {format_compact(error, ERROR_DIGITS)}"
        if step % 3 == 2:
            return make_choice_question(
                f"{situation}. Which rows gain weight for the next round?",
                "The rows that it misclassifies",
                "Their weights are multiplied by e^vote, "
                f"which is {format_number(math.exp(vote))}.",
                {
                    "The rows that it classifies correctly": (
                        "That is backwards: those lose weight."
                    ),
                    "The rows that the whole ensemble misclassifies": (
                        "Only the latest learner's mistakes change the weights."
                    ),
                    "A new random sample of the rows": "Drawing rows at random is bagging.",
                },
                hidden_panels=("caption", "working"),
                concept="adaboost",
                is_self_contained=True,
            )
        if step % 3 == 0:
            scaled_error = error * math.exp(vote)
            return make_number_question(
                f"{situation} and a vote of {format_compact(vote)}. The weights of the rows that "
                "it misclassifies are multiplied by e^vote, and all are rescaled to sum to 1. "
                "What share of the weight do those rows then hold?",
                scaled_error / (scaled_error + 1 - error),
                "The share is ε·e^vote / (ε·e^vote + 1 − ε), "
                f"or {format_number(scaled_error / (scaled_error + 1 - error))}.",
                {
                    scaled_error: "That is before rescaling.",
                    error: "That is their share before the update.",
                },
                hidden_panels=("working",),  # At a rate of 1, every round has the same share.
                concept="adaboost",
                is_self_contained=True,
            )
        return make_number_question(
            f"{situation}. With a learning rate of {format_exact(rate)}, what is its vote, "
            f"{self._vote_formula}?",
            vote,
            f"The vote is {self._format_vote(step)}.",
            {
                vote / math.log(10): "That uses the base-10 logarithm: ln is the natural one.",
                vote / 2: "That is the halved vote of some books; this formula has no ½.",
                -vote: "That has the fraction upside down: a good learner gets a positive vote.",
            },
            concept="adaboost",
            is_self_contained=True,
        )

    def predict(self, step: int, X: Floats) -> Predictions:
        votes = next(islice(iter_votes(self.model, self.data, X), step, None))
        return Predictions(convert_raw_scores(self.data, votes))

    def get_textbook_step(self, step: int) -> TextbookStep:
        """The exercise is for two classes and a learning rate of 1."""
        reweightings, error = self.result.reweightings, self.errors[step]
        values = {"weights": format_vector(reweightings[max(step - 1, 0)].weights)}
        if step:
            values["error"] = format_number(error)
        if error > 0 and self.class_count == 2 and self.model.learning_rate == 1:
            values["alpha"] = f"{format_number(self.votes[step] / 2)}, half of the lab's vote"
            values["updated"] = f"{format_vector(reweightings[step].weights)} once normalized"
        return TextbookStep("adaboost-round", values)

    def get_source_objects(self) -> Sequence[Any]:
        return [AdaBoostClassifier.steps, update_weights]
