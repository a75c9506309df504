"""The k-means lab. Steps alternate between an assignment and an update."""

import math
from collections.abc import Sequence
from functools import cached_property, partial
from itertools import groupby
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.cluster import kmeans
from mlscope.labs.common.clusters import build_member_list, compare_with_classes
from mlscope.labs.common.deferred import Deferred
from mlscope.labs.common.equations import format_vector
from mlscope.labs.common.unsupervised_lab import UnsupervisedLab, format_array
from mlscope.labs.core.lab import TextbookStep
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.progress import track_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import ChoiceSetting, IntSetting, TextSetting
from mlscope.labs.kmeans import panels
from mlscope.labs.kmeans.captions import build_caption
from mlscope.labs.kmeans.questions import ask_about_step
from mlscope.labs.kmeans.result import KMeansResult, KMeansState
from mlscope.labs.kmeans.trials import compute_elbow_curve, run_start_trials

RANDOM_INITS = ("k-means++", "random")
MAX_CLUSTERS = 50
MIN_ELBOW_LENGTH, MAX_ELBOW_LENGTH = 8, 20
SCRIPT = """\
{centroids}
model = KMeans(len(centroids), init=centroids, tol=0).fit(X)
print("inertia", model.inertia_)"""


class KMeansLab(UnsupervisedLab):
    """Rows join their nearest centroid, and each centroid moves to the mean of its rows."""

    title = "k-means"
    concept = "k-means"
    headline = ("inertia", "silhouette")
    max_rows = 25_000
    result: KMeansResult

    n_clusters = IntSetting(
        lambda lab: min(3, lab.distinct_row_count),
        "k, the number of clusters",
        1,
        lambda lab: min(MAX_CLUSTERS, lab.distinct_row_count),
        when=lambda lab: not lab.centroids,
    )
    init = ChoiceSetting(
        "k-means++",
        "Which rows the centroids start at: far apart, random, crowded in a corner, or the first",
        (*RANDOM_INITS, "corner", "first"),
        when=lambda lab: not lab.centroids,
    )
    n_init = IntSetting(
        lambda lab: 10 if lab.init == "k-means++" else 1,
        "How many starts to try; the run with the lowest inertia is shown",
        1,
        100,
        (1, 2, 5, 10, 20, 50, 100),
        when=lambda lab: not lab.centroids and lab.init in RANDOM_INITS,
    )
    centroids = TextSetting(
        "",
        "Type the initial centroids, in the table's units: (1,1) (5,7)",
        ("", "(1,1) (2,1)"),
        is_advanced=True,
    )

    @property
    def is_random(self) -> bool:
        return True

    @cached_property
    def fixed_centroids(self) -> Floats | None:
        """The initial centroids, unless they are drawn at random."""
        Z = self.space.Z
        if self.centroids:
            return self.parse_centers(self.centroids, "centroids")
        if self.init == "corner":
            farthest = Z[np.linalg.norm(Z - Z.mean(axis=0), axis=1).argmax()]
            return Z[np.argsort(np.linalg.norm(Z - farthest, axis=1))[: self.n_clusters]]
        return Z[: self.n_clusters] if self.init == "first" else None

    def run(self) -> KMeansResult:
        space, start, rng = self.space, self.fixed_centroids, self.make_rng(3)
        k, run_count = (self.n_clusters, self.n_init) if start is None else (len(start), 1)
        init = self.init if start is None else start
        model = kmeans.KMeans(k, init=init, n_init=run_count, tol=0, random_state=rng)
        runs = (list(run) for _, run in groupby(model.steps(space.Z), lambda each: each.run_index))
        records = min(track_progress(runs, run_count, "Fitting"), key=lambda run: run[-1].inertia)

        max_count = min(max(MIN_ELBOW_LENGTH, k + 2), MAX_ELBOW_LENGTH, self.distinct_row_count)
        centroids = records[-1].centers
        self.add_sampling_notice("the plot, silhouette, elbow and starts")
        return KMeansResult(
            space,
            "typed" if self.centroids else self.init,
            run_count,
            records,
            np.array([record.inertia for record in [records[0], *records]]),
            Deferred(lambda: compute_elbow_curve(space, max_count, centroids, self.make_rng(4))),
            Deferred(
                lambda: [
                    run_start_trials(space, k, init, self.make_rng(5)) for init in RANDOM_INITS
                ]
            ),
        )

    def build_scene(self, step: int) -> Scene:
        result, state = self.result, KMeansState(self.result, step)
        elbow, k = result.elbow, len(state.centroids)
        metrics = {
            "inertia": result.inertias[step],
            "silhouette": result.compute_silhouette(step),
            "iteration": step // 2,
            "changed_count": result.space.row_count if step == 1 else len(state.changed_indices),
        } | compare_with_classes(result.space, state.labels)
        scene_panels = [
            panels.build_cluster_plot(state, self.get_plane()),
            panels.build_inertia_plot(state),
            elbow.build_panel("Elbow", partial(panels.build_elbow_plot, n_clusters=k)),
            elbow.build_panel("Silhouette", partial(panels.build_silhouette_plot, n_clusters=k)),
            build_member_list(result.space, state.labels),
            panels.build_centroid_table(state),
            panels.build_distance_table(state),
            result.starts.build_panel("Starts", panels.build_start_table),
        ]
        deferred = {"best_k": lambda: elbow.value.best_cluster_count or math.nan}
        return Scene(build_caption(state), metrics, scene_panels, deferred_metrics=deferred)

    def build_question(self, step: int) -> Question | None:
        return ask_about_step(KMeansState(self.result, step), KMeansState(self.result, step + 1))

    def get_textbook_step(self, step: int) -> TextbookStep:
        state = KMeansState(self.result, step)
        values = {"centroids": f"[{format_vector(state.previous_centroids[0])}, …]"}
        if state.labels is not None:
            distances = KMeansState(self.result, step - 1).compute_distances(0)
            values["distances"] = f"[{format_vector(distances)}, …]"
            values["labels"] = format_vector(state.labels.astype(float))
        if step and not state.is_assignment:
            values["updated"] = f"[{format_vector(state.centroids[0])}, …]"
        return TextbookStep("kmeans-step", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        if not step:
            if self.result.init == "k-means++":
                return [kmeans.choose_kmeans_plusplus, kmeans.KMeans.steps]
            return [kmeans.KMeans.steps]
        kernel = kmeans.assign_labels if step % 2 else kmeans.compute_sum_changes
        return [kmeans.KMeans._run_lloyd, kernel]

    def build_script(self, step: int) -> Script:
        code = SCRIPT.format(centroids=format_array("centroids", self.result.centroid_history[0]))
        imports = "from sklearn.cluster import KMeans"
        silhouette = self.result.compute_silhouette(self.last_step)
        if not self.space.is_sampled and not math.isnan(silhouette):
            imports += "\nfrom sklearn.metrics import silhouette_score"
            code += '\nprint("silhouette", silhouette_score(X, model.labels_))'
        return self.make_script(imports, code, self.last_step)
