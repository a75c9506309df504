"""The hierarchical clustering lab. Each step merges the two closest clusters."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from mlscope.algorithms.arrays import Floats
from mlscope.algorithms.cluster import cluster_distances
from mlscope.algorithms.cluster import linkage as linkages
from mlscope.algorithms.cluster.agglomerative import LINKAGES, AgglomerativeClustering, cut_tree
from mlscope.algorithms.metrics.cluster import silhouette_score
from mlscope.algorithms.metrics.distance_matrix import DistanceMatrix
from mlscope.content.errors import UserError
from mlscope.labs.common.clusters import build_member_list, compare_with_classes
from mlscope.labs.common.typed_points import get_default_name
from mlscope.labs.common.unsupervised_lab import (
    EXAMPLE_POINTS,
    UnsupervisedLab,
    format_array,
    make_points_setting,
)
from mlscope.labs.core.address import TABLE_KEYS
from mlscope.labs.core.formatting import format_compact
from mlscope.labs.core.lab import DataNotice, TextbookStep
from mlscope.labs.core.panels import Scene
from mlscope.labs.core.progress import report_progress
from mlscope.labs.core.questions import Question
from mlscope.labs.core.script import Script
from mlscope.labs.core.settings import ChoiceSetting, IntSetting, TextSetting
from mlscope.labs.hierarchical import panels
from mlscope.labs.hierarchical.captions import build_caption
from mlscope.labs.hierarchical.questions import ask_about_merge
from mlscope.labs.hierarchical.result import Dendrogram, HierarchicalResult
from mlscope.labs.hierarchical.typed_distances import embed_distances, parse_distances

SCRIPT = """\
# Where distances tie, scikit-learn may merge in another order, and reach other heights.
model = AgglomerativeClustering(
    {n_clusters}, metric={metric!r}, linkage={linkage!r}, compute_distances=True
).fit(X)
print("height", model.distances_[{index}])"""


class HierarchicalLab(UnsupervisedLab):
    """The two closest clusters merge, until a dendrogram joins every row."""

    title = "Hierarchical clustering"
    concept = "hierarchical-clustering"
    headline = ("height", "cluster_count")
    max_rows = 3_000
    result: HierarchicalResult

    linkage = ChoiceSetting(
        "complete",
        "The distance between clusters: of the nearest pair, the farthest, the mean, or Ward's",
        LINKAGES,
    )
    n_clusters = IntSetting(
        lambda lab: min(3, lab.space.row_count),
        "How many clusters the cut through the dendrogram gives",
        1,
        lambda lab: lab.space.row_count,
        (*range(1, 21), 25, 30, 40, 50),
    )
    points = make_points_setting(
        lambda lab: "" if lab.distances or lab.is_table_requested else EXAMPLE_POINTS,
        when=lambda lab: not lab.distances,
    )
    metric = ChoiceSetting(
        "euclidean",
        "The distance between two rows",
        ("euclidean", "manhattan"),
        when=lambda lab: lab.linkage != "ward" and not lab.distances,
        is_advanced=True,
    )
    distances = TextSetting(
        "",
        "Type a distance matrix, or one triangle of it, with ; between its rows",
        ("", "2; 6 5; 10 9 4; 9 8 5 3"),
        is_advanced=True,
    )

    @property
    def is_table_requested(self) -> bool:
        return bool({*TABLE_KEYS, "rows", "noise", "seed"} & self.address.values.keys())

    @property
    def uses_table(self) -> bool:
        return not self.distances and not self.points

    def is_setting_active(self, name: str) -> bool:
        return super().is_setting_active(name) and not (name == "scaling" and self.distances)

    @cached_property
    def typed_matrix(self) -> Floats:
        return parse_distances(self.distances)

    def parse_typed_rows(self) -> tuple[list[str], Floats]:
        if not self.distances:
            return super().parse_typed_rows()
        names = list(map(get_default_name, range(len(self.typed_matrix))))
        return names, embed_distances(self.typed_matrix)

    def get_metric(self) -> str:
        if self.distances:
            return "precomputed"
        return self.metric if self.is_setting_active("metric") else "euclidean"

    def run(self) -> HierarchicalResult:
        if self.distances and self.linkage == "ward":
            raise UserError("linkage=ward needs coordinates. With distances, use another linkage.")
        space, metric, k = self.space, self.get_metric(), self.n_clusters
        X = self.typed_matrix if self.distances else space.Z
        report_progress("Merging", 0)
        model = AgglomerativeClustering(k, metric=metric, linkage=self.linkage)
        dendrogram = Dendrogram(list(model.steps(X)))
        report_progress("Merging", 0.7)
        order = dendrogram.leaf_order
        ordered = X[np.ix_(order, order)] if self.distances else X[order]
        distances = DistanceMatrix(ordered, metric).compute_block(slice(None))
        labels = np.empty_like(order)
        labels[order] = np.cumsum(np.diff(model.labels_[order], prepend=-1) != 0) - 1
        silhouette = silhouette_score(X, labels, metric=metric) if 1 < k < len(X) else math.nan
        if self.distances:
            detail = "The plot places the points so that their distances are near the typed ones."
            self.data_notices.append(DataNotice("the plot is approximate", detail))
        return HierarchicalResult(
            space, self.linkage, dendrogram, distances, metric == "euclidean", labels, silhouette
        )

    def build_scene(self, step: int) -> Scene:
        result = self.result
        metrics = {
            "height": result.dendrogram.merges[step - 1].height if step else 0.0,
            "cluster_count": result.space.row_count - step,
            "silhouette": result.silhouette,
            "largest_cluster": int(np.bincount(result.labels).max()),
        } | compare_with_classes(result.space, result.labels)
        scene_panels = [
            panels.build_dendrogram(result, step),
            panels.build_cluster_plot(result, step, self.get_plane()),
            panels.build_distance_matrix(result, step),
            build_member_list(result.space, result.labels, "after the cut at n_clusters"),
            panels.build_merge_table(result, step),
        ]
        return Scene(build_caption(result, step), metrics, scene_panels, "" if step else "clusters")

    def build_question(self, step: int) -> Question | None:
        return ask_about_merge(self.result, step)

    def get_textbook_step(self, step: int) -> TextbookStep | None:
        if self.linkage == "ward" or not self.result.has_coordinates:
            return None  # The exercise covers neither.
        values = {"method": repr(self.linkage)}
        if step:
            values["height"] = format_compact(self.result.dendrogram.merges[step - 1].height)
        return TextbookStep("merge-clusters", values)

    def get_source_objects(self, step: int) -> Sequence[Any]:
        if self.linkage == "single":
            return [linkages.find_single_linkage_edges, cut_tree]
        if self.linkage == "ward":
            return [linkages.find_reciprocal_edges, cluster_distances.WardCentroids, cut_tree]
        return [
            linkages.find_reciprocal_edges,
            cluster_distances.compute_merged_distances,
            cut_tree,
        ]

    def build_script(self, step: int) -> Script:
        step = step or self.last_step
        code = SCRIPT.format(
            n_clusters=self.n_clusters,
            metric=self.get_metric(),
            linkage=self.linkage,
            index=step - 1,
        )
        if self.distances:
            code = f"{format_array('X', self.typed_matrix)}\n{code}"
        return self.make_script("from sklearn.cluster import AgglomerativeClustering", code, step)
