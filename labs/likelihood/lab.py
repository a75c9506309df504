"""The likelihood lab. Each step flips a coin once more, and estimates its probability of heads."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Bools, Floats
from mlscope.algorithms.likelihood import (
    Beta,
    compute_likelihood,
    compute_log_likelihood,
    compute_posterior,
    map_estimate,
    mle,
)
from mlscope.content.errors import UserError
from mlscope.labs.common.equations import format_vector
from mlscope.labs.core.formatting import format_compact, format_exact
from mlscope.labs.core.lab import Lab, TextbookStep
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.questions import Question
from mlscope.labs.core.settings import (
    ChoiceSetting,
    FloatSetting,
    IntSetting,
    TextSetting,
    make_linear_range,
    make_log_range,
)
from mlscope.labs.likelihood import captions, panels
from mlscope.labs.likelihood.questions import ask_about_flip
from mlscope.labs.likelihood.result import LikelihoodResult

PRIOR_SLIDER_VALUES = (1, 2, 3, 5, 10, 20, 50, 100)
COPY_PROBABILITY = 0.9


def _is_simulated(lab: "LikelihoodLab") -> bool:
    return not lab.sequence


class LikelihoodLab(Lab):
    """Coin flips sharpen the likelihood, and the MLE and MAP estimates draw together."""

    title = "Likelihood"
    concept = "maximum-likelihood"
    headline = ("mle", "map")
    result: LikelihoodResult

    bias = FloatSetting(
        0.7,
        "The coin's true probability of heads",
        0,
        1,
        make_linear_range(0, 1, 0.05),
        when=_is_simulated,
    )
    a = FloatSetting(
        5.0, "The Beta(a, b) prior counts as a − 1 heads seen before", 1, 1000, PRIOR_SLIDER_VALUES
    )
    b = FloatSetting(
        5.0, "The Beta(a, b) prior counts as b − 1 tails seen before", 1, 1000, PRIOR_SLIDER_VALUES
    )
    guess = FloatSetting(
        0.5, "A θ whose likelihood is worked out", 0, 1, make_linear_range(0, 1, 0.05), view=True
    )
    flips = IntSetting(
        50, "How many times to flip", 1, 5000, make_log_range(10, 5000), when=_is_simulated
    )
    coin = ChoiceSetting(
        "iid",
        "A sticky coin mostly copies its last flip; a swapped one gets bias 1 − bias halfway",
        ("iid", "sticky", "swapped"),
        when=_is_simulated,
    )
    sequence = TextSetting("", "Type flips of your own, such as HHTH", ("", "HHH", "HHTHHHTHTH"))
    seed = IntSetting(0, "Fixes every random choice", 0, 2**32 - 1, range(100), when=_is_simulated)

    @property
    def subject(self) -> str:
        return "your own flips" if self.sequence else f"a coin of bias {format_compact(self.bias)}"

    def run(self) -> LikelihoodResult:
        prior = Beta(self.a, self.b)
        if self.sequence:
            flips = self._parse_flips()
            return LikelihoodResult(flips, prior, np.full(len(flips) + 1, np.nan))
        is_swapped = (np.arange(self.flips + 1) > (self.flips + 1) // 2) & (self.coin == "swapped")
        biases = np.where(is_swapped, 1 - self.bias, self.bias)
        return LikelihoodResult(self._simulate_flips(biases[1:]), prior, biases)

    def _parse_flips(self) -> Bools:
        letters = re.sub(r"[\s,]", "", self.sequence.upper())
        if set(letters) - {"H", "T"} or not letters:
            raise UserError(f"sequence takes H and T, such as HHTH, not {self.sequence[:60]!r}.")
        return np.array(list(letters)) == "H"

    def _simulate_flips(self, biases: Floats) -> Bools:
        copy_draws, flip_draws = np.random.default_rng([self.seed, 4]).random((self.flips, 2)).T
        flip_indices = np.arange(self.flips)
        is_heads = flip_draws < biases
        if self.coin == "sticky":
            is_copy = copy_draws < COPY_PROBABILITY
            return is_heads[np.maximum.accumulate(np.where(is_copy, 0, flip_indices))]
        return is_heads

    def build_scene(self, step: int) -> Scene:
        result = self.result
        heads, tails = counts = result.counts_by_step[step]
        truth_support = math.nan
        if result.is_simulated:
            truth_support = float(result.compute_relative_likelihood(result.biases[step], step))
        metrics = {
            "heads": heads,
            "tails": tails,
            "mle": result.mles[step],
            "map": result.maps[step],
            "likelihood": float(compute_likelihood(self.guess, *counts)),
            "log_likelihood": float(compute_log_likelihood(self.guess, *counts)),
            "guess_support": float(result.compute_relative_likelihood(self.guess, step)),
            "truth_support": truth_support,
        }
        scene_panels = [
            panels.build_likelihood_plot(result, step, self.guess),
            panels.build_posterior_plot(result, step),
            panels.build_estimate_plot(result, step),
            panels.build_working(result, step, self.guess),
            panels.build_log_likelihood_plot(result, step, self.guess),
            panels.build_flip_tiles(result, step),
        ]
        return Scene(captions.build_caption(result, step), metrics, scene_panels)

    def build_question(self, step: int) -> Question | None:
        return ask_about_flip(self.result, step + 1)

    def get_textbook_step(self, step: int) -> TextbookStep:
        is_heads = self.result.is_heads[:step]
        values = {
            "flips": format_vector(is_heads.astype(float), 10),
            "p": format_exact(self.guess),
            "probabilities": format_vector(np.where(is_heads, self.guess, 1 - self.guess), 6),
        }
        return TextbookStep("log-likelihood", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        return [compute_likelihood, compute_log_likelihood, mle, compute_posterior, map_estimate]
