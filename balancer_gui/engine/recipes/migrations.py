"""Converts recipe files of earlier formats to the current one. No other code asks which format a file had.

An old recipe must still give the same rows, so where a default has changed, the old one is written out.
"""

import re
from collections.abc import Mapping
from copy import deepcopy
from typing import Any, TypeAlias

from .spec import ANY_THIRD_PARTY

FORMAT_VERSION = 3

_Json: TypeAlias = dict[str, Any]

_PLUGINS_OF_0_1 = {
    "built-in-resamplers": "smote random_over borderline_smote adasyn random_under near_miss tomek enn "
    "neighbourhood_cleaning smote_tomek smote_enn drop_duplicates",
    "built-in-normalisers": "min_max mean_variance robust decimal_scaling log_mean_variance power quantile "
    "binning supervised_binning squash clip fill_missing lp_norm global_contrast",
}
"""No third party could take these ids."""

_PREPARERS_OF_0_2 = (
    *("drop_columns", "rename", "remove_rows", "drop_gaps", "drop_outliers", "compute", "make_target"),
    *("recode", "round", "fill_categories", "fill_predicted", "one_hot", "ordinal", "select_features", "pca"),
)
_OWN_OPTIONS_OF_0_2 = {
    "rose": "smoothing",
    "svm_smote": "out_step",
    "kmeans_smote": "min_share",
    "prowsyn": "theta",
    "cluster_centroids": "distance",
    "instance_hardness": "trees",
    "condensed_nn": "distance",
    "one_sided_selection": "distance",
    "resize": "grow_with",
    "drop_outliers": "reach",
    "ordinal": "order",
}
"""Each of these built-in methods always saved this option. A step without it was a third party's."""

_OPTIONS_BEFORE_0_3 = {
    "drop_duplicates": {"features_only": True},
    "drop_outliers": {"by_class": False},
    "fill_categories": {"blanks_apart": False},
    "one_hot": {"by_meaning": False, "plain_names": False},
    "ordinal": {"by_meaning": False},
}
_ALLOWED_BEFORE_0_3 = (
    *("columns_unseen", "empty_in_new_rows", "groups_overlap_in_time", "missing_as_class"),
    *("split_balanced_table", "subtotals", "swallowed_rows", "text_among_numbers", "uncalculated"),
    "doubtful_codes",
    *("large_second_table", "non_answers", "percent_signs_mixed", "spellings_joined", "weighted_rows"),
)


def migrate(saved: Mapping[str, Any]) -> _Json:
    recipe = deepcopy(dict(saved))
    recipe["steps"] = [dict(step) for step in recipe.get("steps", ())]
    for migration in (_from_1_to_2, _from_2_to_3)[recipe["format_version"] - 1 :]:
        migration(recipe)
    return recipe | {"format_version": FORMAT_VERSION}


def _from_1_to_2(recipe: _Json) -> None:
    for position, found in enumerate(recipe.get("found", {}).values()):
        found.setdefault("position", position)
    for step in recipe["steps"]:
        # Format 1 could not hold the built-in methods of 0.2.0.
        if _was_saved_by_balancer(step) and step["method"] in (*_PREPARERS_OF_0_2, *_OWN_OPTIONS_OF_0_2):
            step["plugin"] = ANY_THIRD_PARTY


def _from_2_to_3(recipe: _Json) -> None:
    if hold_out := recipe.get("hold_out"):
        recipe["group"] = hold_out.pop("group", None) or recipe.get("group")
    for step in recipe["steps"]:
        step.setdefault("plugin", _plugin_of(step))
        if step["plugin"] != ANY_THIRD_PARTY:
            step["options"] = _OPTIONS_BEFORE_0_3.get(step["method"], {}) | step.get("options", {})
    recipe["reading"] = {"code_page": "cp1254"} | recipe.get("reading", {})
    _copy_spans_from_steps(recipe)
    recipe["has_run"] = _has_run(recipe)
    recipe["model_ready"] = _is_model_ready(recipe)
    recipe["guess_group"] = False
    recipe["merge_spellings"] = False
    recipe["allow"] = _ALLOWED_BEFORE_0_3


def _was_saved_by_balancer(step: _Json) -> bool:
    """Tell it from a typed step, which may omit any option, so that its options say nothing of its plugin."""
    return "fitted" in step


def _plugin_of(step: _Json) -> str | None:
    method = step["method"]
    for plugin, methods in _PLUGINS_OF_0_1.items():
        if method in methods.split():
            return plugin
    if not _was_saved_by_balancer(step):
        return None
    lacks_own_option = method in _OWN_OPTIONS_OF_0_2 and _OWN_OPTIONS_OF_0_2[method] not in step["options"]
    is_a_normaliser = method in _PREPARERS_OF_0_2 and (step["fitted"] or {}).get("ranges")
    return ANY_THIRD_PARTY if lacks_own_option or is_a_normaliser else None


def _has_run(recipe: _Json) -> bool:
    """Tell whether it had run. Resamplers store no fit and pick no columns, so only `found` shows theirs."""
    if any(step.get("fitted") for step in recipe["steps"]):
        return True
    return bool(recipe.get("found")) and not any(step.get("columns") for step in recipe["steps"])


def _copy_spans_from_steps(recipe: _Json) -> None:
    """Give each source column the range that its first normaliser saved, unless a step had computed it."""
    unseen = dict(recipe.get("found", {}))
    for step in recipe["steps"]:
        if step["method"] == "compute":
            unseen.pop(step["options"].get("name"), None)
        for name, span in (step.get("fitted") or {}).get("ranges", {}).items():
            if name in unseen:
                unseen.pop(name)["span"] = span


def _is_model_ready(recipe: _Json) -> bool:
    """Tell whether the steps fill all features, drop the carried columns, and leave only numeric labels."""
    steps = [step for step in recipe["steps"] if step.get("enabled", True)]
    fillers = [step for step in steps if step["method"] in ("fill_missing", "fill_categories")]
    fills = any(not step.get("columns") for step in fillers)
    droppers = [step for step in steps if step["method"] == "drop_columns"]
    dropped = {name for step in droppers for name in step.get("columns") or ()}
    carried = {name for name, found in recipe.get("found", {}).items() if found.get("role") == "carried"}
    if not fills or recipe.get("header") is None or not carried <= dropped:
        return False
    labels = [label for column in recipe["header"].values() for label in column["labels"]]
    return all(re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", label) for label in labels)
