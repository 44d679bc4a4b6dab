"""Each feature's best split at a node, as the code that grows the tree finds it."""

from dataclasses import dataclass, replace

import numpy as np

from hornbeam.arrays import Ints
from hornbeam.growth.assembly import Piece
from hornbeam.growth.grow import plan_for
from hornbeam.growth.plan import new_root
from hornbeam.growth.settings import UNLIMITED, Sample, Settings
from hornbeam.growth.splits import Split
from hornbeam.growth.workspace import Workspace
from hornbeam.kernels import records
from hornbeam.threads import Team

_STOPS = {
    records.PURE: "pure",
    records.MAX_DEPTH: "max_depth",
    records.MIN_ROWS_SPLIT: "min_samples_split",
    records.MIN_ROWS_LEAF: "min_samples_leaf",
    records.MIN_WEIGHT_LEAF: "min_weight_fraction_leaf",
    records.MIN_CASES: "min_cases",
    records.NO_SPLIT: "no_split",
    records.MIN_GAIN: "min_impurity_decrease",
}


@dataclass(frozen=True)
class Candidate:
    """A feature's best split. Figures are in the criterion's units, per unit of weight."""

    split: Split
    gain: float
    """After `penalty`; where blanks are spread, already scaled by the share of known rows."""
    penalty: float
    """C4.5's charge for choosing among cuts, or `Settings.level_penalty`'s."""
    intrinsic_value: float
    """Only where splits compete by ratio, or are multiway; else NaN. Spread blanks are a branch."""
    eligible: bool
    """False if C4.5's penalty took all of the gain."""


@dataclass(frozen=True)
class Verdict:
    candidates: dict[int, Candidate]
    """By feature. One that has no allowed split is absent."""
    chosen: int | None
    stop: str | None
    """Why nothing was chosen: "pure", "no_split", or the parameter that forbade it."""
    tolerance: float
    """Gains or ratios this close are tied."""
    least_gain: float = -np.inf
    """What a candidate needed in order to compete: for C4.5, just under the average."""


def examine(
    sample: Sample, settings: Settings, rows: Ints | None = None, depth: int = 0
) -> Verdict:
    """Search every feature at a node that holds `rows`, even where a limit makes it a leaf."""
    settings = replace(settings, max_features=UNLIMITED, max_leaves=UNLIMITED)
    plan, rows = plan_for(sample, settings, rows)
    plan.rules["every_feature"] = True
    if settings.algorithm == "c45":  # The whole table decides which columns are many-valued.
        plan.features["averaged"] = plan_for(sample, settings, None)[0].features["averaged"]
    root = new_root()
    root["depth"] = depth
    workspace = Workspace.of_rows(plan, sample, rows, root, Piece(), Team(1))
    workspace.step(1)
    node, splits, chosen = workspace.root, workspace.style.splits, workspace.groups.chosen
    weight, candidates = node["weight"] * plan.n_outputs, {}
    for feature in np.flatnonzero(
        splits["found"] | (splits["penalty"] > 0) & plan.multiway
    ).tolist():
        found = splits[feature]
        listed = slice(first := plan.features[feature]["level_start"], first + found["n_listed"])
        split = Split(
            feature,
            float(found["threshold"]),
            (float(found["below"]), float(found["above"])),
            int(found["missing_branch"]),
            tuple(chosen.code[listed].tolist()),
            tuple(chosen.branch[listed].tolist()),
        )
        spread = found["information"] if plan.by_ratio or plan.multiway else np.nan
        figures = (found["gain"] / weight, found["penalty"] / weight, spread / node["weight"])
        gain, penalty, intrinsic_value = map(float, figures)
        candidates[feature] = Candidate(split, gain, penalty, intrinsic_value, bool(found["found"]))
    stop = _STOPS.get(int(node["stop"]))
    search = workspace.measure.search
    bars = float(search["tolerance"] / weight), float(search["least_gain"] / weight)
    return Verdict(candidates, None if stop else int(node["feature"]), stop, *bars)
