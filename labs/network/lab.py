"""The network lab. Each step is an epoch: one pass over the training rows, a batch at a time."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.activations import ACTIVATIONS
from mlscope.algorithms.arrays import Floats, Ints
from mlscope.algorithms.model_selection import split_holdout_indices
from mlscope.algorithms.neural_network import MLP, MLPClassifier, MLPRegressor
from mlscope.algorithms.optimizers import Adam, Momentum
from mlscope.content.errors import UserError
from mlscope.labs.common.decision_boundary import DecisionBoundaryLab
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.models import format_model_settings
from mlscope.labs.common.network_settings import make_layers_setting, parse_layer_sizes
from mlscope.labs.core.dataset import Dataset
from mlscope.labs.core.formatting import format_compact, format_count, format_number
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Panel, Scene, StyledText, TextPanel
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.samples import Predictions, Sample, get_table_sample
from mlscope.labs.core.script import Script, format_call, format_fit_and_score, format_scaled_model
from mlscope.labs.core.settings import (
    BoolSetting,
    ChoiceSetting,
    FloatSetting,
    IntSetting,
    make_linear_range,
    make_log_range,
)
from mlscope.labs.network import captions, panels
from mlscope.labs.network.forest import FOREST_TREE_COUNT, fit_reference_forest
from mlscope.labs.network.questions import ask_about_epoch, ask_about_transfer
from mlscope.labs.network.result import NetworkResult, StandardizedData, train_network
from mlscope.labs.network.units import HiddenUnits, explain_forward_pass

FIRST_TASK_EPOCHS = 100
EARLY_STOPPING_EPOCHS = 10


class NetworkLab(DecisionBoundaryLab):
    """A small neural network learns an epoch a step, beside a forest on the same rows."""

    title = "Neural network"
    concept = "neural-network"
    max_rows = 20_000
    max_encoded_features = 300

    result: NetworkResult

    hidden_layer_sizes = make_layers_setting("8")
    activation = ChoiceSetting(
        "relu", "The non-linearity applied to each unit's sum; identity is none", tuple(ACTIVATIONS)
    )
    unit = IntSetting(
        1,
        "The hidden unit that the Unit and Forward pass panels show",
        1,
        lambda lab: sum(lab.layer_sizes),
        view=True,
    )
    learning_rate_init = FloatSetting(
        0.02, "The learning rate", 1e-6, 100, make_log_range(0.001, 10)
    )
    max_iter = IntSetting(40, "How many epochs", 1, 1000, (10, 20, 40, 60, 100, 200, 500))
    alpha = FloatSetting(
        0.0001, "The strength of the L2 penalty", 0, 1000, (0, *make_log_range(0.0001, 10, (1,)))
    )
    dropout = FloatSetting(
        0.0,
        "The share of hidden units switched off at random for each row",
        0,
        0.9,
        make_linear_range(0, 0.9, 0.1),
    )
    early_stopping = BoolSetting(
        False, f"Stop when validation rows have not improved for {EARLY_STOPPING_EPOCHS} epochs"
    )
    transfer = ChoiceSetting(
        "off",
        "Reuse hidden layers from a first task, frozen or tuned further",
        ("off", "freeze", "tune"),
    )
    labelled = IntSetting(
        lambda lab: max(2, min(20, lab.table.row_count // 4)),
        "The training rows left for the task itself; the rest make the first task",
        2,
        max_rows,
        (4, 6, 10, 20, 30, 50, 100, 200),
        when=lambda lab: lab.transfer != "off",
    )
    turn = FloatSetting(
        15.0,
        "The first task is this one, rotated by so many degrees in the plot",
        0,
        180,
        make_linear_range(0, 180, 15),
        when=lambda lab: lab.transfer != "off",
    )
    solver = ChoiceSetting(
        "adam", "Adam, or descent with Nesterov's momentum", ("adam", "sgd"), is_advanced=True
    )
    batch_size = IntSetting(
        lambda lab: 64 if lab.table.row_count <= 2000 else 200,
        "The rows behind each update of the weights",
        1,
        max_rows,
        (8, 16, 32, 64, 128, 200, 500, 1000),
    )

    def get_default_dataset(self) -> tuple[str, Sequence[str]]:
        return "circles", ()

    @property
    def layer_sizes(self) -> tuple[int, ...]:
        return parse_layer_sizes(self.hidden_layer_sizes)

    @property
    def parameters(self) -> dict[str, Any]:
        """The model's parameters, under scikit-learn's names."""
        return {
            "activation": self.activation,
            "solver": self.solver,
            "alpha": self.alpha,
            "learning_rate_init": self.learning_rate_init,
            "max_iter": self.max_iter,
            "early_stopping": self.early_stopping,
            "hidden_layer_sizes": self.layer_sizes,
            "batch_size": min(self.batch_size, len(self.data.train)),
            "n_iter_no_change": EARLY_STOPPING_EPOCHS if self.early_stopping else self.max_iter,
            "random_state": self.seed,
        }

    @cached_property
    def data(self) -> Dataset:
        """With transfer, the task keeps a few training rows, and gives the rest to a first task."""
        data = super().data
        self.scaling_indices: Ints = data.train
        if self.transfer == "off":
            return data
        if (pretraining_count := len(data.train) - self.labelled) < 2:
            raise UserError(
                f"labelled = {self.labelled:,} of "
                f"{format_count(len(data.train), 'training row')} leaves "
                "too few for a first task. Lower it, or set transfer=off."
            )
        classes = data.y_train if data.classes else None
        task_positions, pretraining_positions = split_holdout_indices(
            len(data.train), pretraining_count / len(data.train), self.make_rng(4), classes
        )
        self.pretraining_indices = data.train[pretraining_positions]
        return replace(data, train=data.train[task_positions])

    def run(self) -> NetworkResult:
        data, scratch_training, pretrained = self.data, None, None
        detail = "The network's inputs are standardized on the training rows."
        self.data_notices.append(DataNotice("features standardized", detail))
        model = (MLPClassifier if data.classes else MLPRegressor)(
            **self.parameters, dropout=self.dropout
        )
        try:
            scaled = StandardizedData.fit(data, self.scaling_indices)
            if self.transfer != "off":
                scratch_training = train_network(model, scaled, "Learning from scratch")
                pretrained = self._pretrain(model, scaled)
                model = model.clone(pretrained=pretrained, freeze_hidden=self.transfer == "freeze")
            training = train_network(model, scaled, "Learning")
        except ValueError as error:
            raise UserError(str(error)) from None
        forest = fit_reference_forest(self.boundary, self.seed)
        return NetworkResult(
            data, self.boundary, scaled, training, forest, scratch_training, pretrained
        )

    def _pretrain(self, model: MLP, scaled: StandardizedData) -> MLP:
        """Fit the first task: the other training rows, rotated in the plane of the plot."""
        rows, features = self.pretraining_indices, self.data.encoder.features
        columns = [feature.column for feature in features]
        plane = [columns.index(column) for column in self.boundary.columns]
        if len(plane) < 2:
            raise UserError("The first task rotates two features, and there is one. Choose two.")
        Z, angle = scaled.Z[rows], math.radians(self.turn)
        cos, sin = math.cos(angle), math.sin(angle)
        Z[:, plane] = Z[:, plane] @ np.array([[cos, sin], [-sin, cos]])
        pretrained = model.clone(
            max_iter=FIRST_TASK_EPOCHS,
            n_iter_no_change=FIRST_TASK_EPOCHS,
            batch_size=self.batch_size,
        )
        epochs = pretrained.steps(Z, scaled.get_targets(rows))
        for _ in track_progress(epochs, pretrained.max_iter, "First task"):
            pass
        x_name, y_name = (features[index].name for index in plane)
        detail = (
            f"The first task is the other {format_count(len(rows), 'training row')}, "
            f"with {x_name} and "
            f"{y_name} rotated by {format_compact(self.turn)}°, "
            f"learned for {pretrained.max_iter} epochs."
        )
        self.data_notices.append(
            DataNotice(f"first task on {format_count(len(rows), 'row')}", detail)
        )
        return pretrained

    def build_scene(self, step: int) -> Scene:
        result, data, sample = self.result, self.data, self.sample
        current = result.training.checkpoints[step]
        network = current.network
        metrics = data.build_score_metrics(current.train_score, current.test_score) | {
            "train_loss": current.train_loss,
            "test_loss": current.test_loss,
            f"forest_{data.score_name}": result.forest.score,
            "weights": len(network.weights_),
        }
        units = HiddenUnits(network, result.boundary, result.plot_features, self.unit)
        scene_panels: list[Panel] = [
            panels.build_boundary_plot(result, "Network", network, sample),
            panels.build_loss_plot(result, step),
            units.build_output_plot(),
        ]
        if result.scratch_training:
            checkpoint = result.scratch_training.get_checkpoint(step)
            scratch = checkpoint.network
            metrics[f"afresh_{data.score_name}"] = checkpoint.score
            scene_panels[1:1] = [
                panels.build_score_plot(result, step),
                panels.build_boundary_plot(result, "From scratch", scratch, sample, id="afresh"),
                panels.build_boundary_plot(result, "First task", result.pretrained, sample),
            ]
        else:
            scene_panels.append(panels.build_score_plot(result, step))
        note = f"{FOREST_TREE_COUNT} trees, {data.score_label} {format_number(result.forest.score)}"
        scene_panels += [
            result.boundary.build_plot("Forest", result.forest.regions, note=note),
            units.build_response_matrix(),
        ]
        if not result.scratch_training:
            lines = self.explain_sample(step, self.example_sample)
            scene_panels.append(
                TextPanel("Forward pass", lines, note=f"{self.example_sample.name}, standardized")
            )
        return Scene(captions.build_caption(result, step), metrics, scene_panels)

    @property
    def example_sample(self) -> Sample:
        """The row of the worked forward pass."""
        return self.sample or get_table_sample(self.data, int(self.data.train[0]))

    def build_question(self, step: int) -> Question | None:
        if self.result.scratch_training:
            return ask_about_transfer(self.transfer)
        return ask_about_epoch(self.result, step + 1, self.example_sample, self.unit)

    def explain_sample(self, step: int, sample: Sample) -> Sequence[str | StyledText]:
        return explain_forward_pass(
            self.result.get_network(step), self.result.scaled, sample.x, self.unit
        )

    @property
    def explanation_note(self) -> str:
        return "inputs are standardized"

    def predict(self, step: int, X: Floats) -> Predictions:
        network, scaled = self.result.get_network(step), self.result.scaled
        Z = scaled.scaler.transform(X)
        if self.data.classes:
            return Predictions.from_model(network, Z)
        return Predictions(scaled.predict(network, Z))

    def get_model_settings(self, step: int) -> dict[str, str]:
        if self.transfer != "off" or self.early_stopping or not step:
            raise UserError("Only a network with an epoch of plain training can be evaluated.")
        settings = {"hidden_layer_sizes": self.hidden_layer_sizes, "max_iter": step}
        return format_model_settings(
            "network", self.parameters | settings | {"dropout": self.dropout}
        )

    def get_textbook_step(self, step: int) -> TextbookStep:
        """Give the weights before this epoch. An exercise has one hidden layer and one output."""
        network = self.result.get_network(max(step - 1, 0))
        (W1, *later_weights), (b1, *later_biases) = network.coefs_, network.intercepts_
        values = {"W1": f"[{format_vector(W1[0])}, …], shape {W1.shape}", "b1": format_vector(b1)}
        if len(later_weights) == 1 and len(later_biases[0]) == 1:
            values["w2"] = format_vector(later_weights[0][:, 0])
            values["b2"] = format_compact(later_biases[0][0])
        return TextbookStep("backward-pass" if step else "forward-pass", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        if not step:
            return [MLP._initialize_weights, MLP._forward]
        optimizer = Adam if self.solver == "adam" else Momentum
        return [MLP._forward, MLP._compute_loss_and_gradient, optimizer.update, MLP.steps]

    def build_script(self, step: int) -> Script:
        if self.result.training.has_diverged:
            raise UserError("This run overflows, so it has no script. Lower learning_rate_init.")
        if self.dropout:
            raise UserError("scikit-learn's networks have no dropout. Set dropout=0.")
        if self.result.scratch_training:
            raise UserError("scikit-learn's networks cannot share layers. Set transfer=off.")
        name, step = type(self.result.get_network(0)).__name__, max(step, 1)
        network = format_call(name, **self.parameters | {"max_iter": step})
        imports, model = format_scaled_model(network, True, "neural_network")
        code = f"network = {model}\n"
        if self.data.classes:
            code += format_fit_and_score("network", self.data)
        else:
            imports = f"from sklearn.compose import TransformedTargetRegressor\n{imports}"
            model = "TransformedTargetRegressor(network, transformer=StandardScaler())"
            code += format_fit_and_score(model, self.data)
        reason = (
            "weights and batches are random, and a run that is still improving may differ by more"
        )
        return Script(self.data, imports, code, step, 0.15, reason)
