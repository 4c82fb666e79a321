"""An audit in sentences: what limits the model, by how much, what to change, and what else was found."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING

from explorer.analysis.audit.held_out import HeldOut
from explorer.analysis.audit.leakage import leak_sentence
from explorer.analysis.audit.limits import auc_text, error_text, percent, score_text
from explorer.graph.chemistry import Kinship
from explorer.prose import counted, listed

if TYPE_CHECKING:
    from explorer.analysis.audit.ceilings import Audit

#: For each cause of conflicts, what follows "What limits GIN here is".
_LIMITS = {
    "readout": "its readout, which merges {items} that a sum would tell apart",
    "input": "the encoding of its input, in which different {items} add up alike",
    "depth": "its depth, at which some {items} with different labels still look alike",
    "ignored": "data that it is not given, which would tell apart {items} with different labels",
    "aggregator": "its aggregation, which merges {items} that 1-WL tells apart",
    "beyond-wl": "message passing itself: 1-WL cannot tell apart some {items} with different labels",
    "symmetric": "the data: some {items} with different labels are identical on this input",
    "undecided": "either the data or message passing itself: some {items} with different labels are alike to 1-WL",
}
#: Twins are the first thing to mend once they make up this share of the test set.
_MANY_TWINS = 0.05
#: Adjusted homophily from which neighbours are called alike, and within which of 0 they are called unrelated.
_HOMOPHILOUS = 0.3
_NEAR_CHANCE = 0.1


def what_limits(audit: Audit) -> str:
    model = audit.curves[0].title
    items = f"{audit.noun}s"
    if audit.is_trivial:
        unique = f"{min(audit.last.singletons, 0.99):.0%} of the" if audit.last.singletons < 1 else "all the"
        reason = f"it tells {unique} {items} from every other"
        if not audit.conflicts:
            return f"Expressive power does not limit {model} here: {reason}, so it could learn their labels by heart."
        text = f"Expressive power hardly limits {model} here: {reason}"
        groups = counted(len(audit.conflicts), "group")
        if audit.target.level == "graph" and _only_duplicates(audit):
            alike = "of duplicates" if audit.recommendation is None else "that are identical on this input"
            return f"{text}, and its only collisions with different labels are {groups} {alike}."
        return f"{text}, and different labels collide in only {groups}."
    if not audit.conflicts:
        if audit.curves[0].is_bound:
            return f"No collision is known to limit {model} here."
        return f"Expressive power does not limit {model} here: it can tell apart all {items} with different labels."
    costs: Counter[str] = Counter()
    for conflict in audit.conflicts:
        unavoidable = conflict.unavoidable_cost or 0
        costs[conflict.cause] += conflict.cost - unavoidable  # type: ignore[assignment]
        costs["symmetric"] += unavoidable  # type: ignore[assignment]
    [(cause, _)] = costs.most_common(1)
    most = " most" if len(+costs) > 1 else ""
    return f"What limits {model}{most} here is {_LIMITS[cause].format(items=items)}."


def how_much(audit: Audit) -> str:
    curve = audit.curves[0]
    last = audit.last
    items = counted(len(audit.target.items), audit.noun)
    who = f"With {counted(last.layers, 'layer')}, {curve.title}"
    if not curve.is_ideal:
        who = f"A predictor on the output of {curve.title}"
    floors = f"an RMSE of {error_text(last.rmse_floor)} or an MAE of {error_text(last.mae_floor)}"
    if not audit.conflicts:
        limit = "an error floor of 0" if audit.target.is_regression else "a ceiling of 100%"
        if curve.is_bound:
            limit = limit.replace("of 0", "of at least 0").replace("of 100%", "of at most 100%")
            return f"{who} has {limit} on these {items}: no error is proved, and none is ruled out."
        return f"{who} has {limit} on these {items}: none that differ in label collide."
    if audit.target.is_regression:
        baseline = error_text(audit.baseline)
        return f"{who} cannot get below {floors} on these {items}, where their mean alone has an RMSE of {baseline}."
    errors = sum(conflict.errors for conflict in audit.conflicts)
    text = f"{who} cannot pass {percent(last.ceiling)} on these {items}: at least {errors:,} must be wrong"
    if audit.target.is_count:
        return f"{text}, and it cannot get below {floors}."
    if last.auc_ceiling is not None:
        return f"{text}, and its AUC cannot pass {auc_text(last.auc_ceiling)}."
    return f"{text}."


def _only_duplicates(audit: Audit) -> bool:
    return all(conflict.unavoidable == conflict.errors for conflict in audit.conflicts)


def recommendation_sentence(audit: Audit) -> str | None:
    """With what the held-out runs made of it."""
    best = audit.recommendation
    if best is None:
        return None
    effect = f"lifts the ceiling to {percent(best.ceiling)}"
    if best.ceiling is None:
        effect = f"lowers the floor to {error_text(best.rmse_floor)}"
    held_out = audit.held_out
    if held_out is None or held_out.recommendation_helps is None:
        return f"{best.label}: that {effect}, but was not tested on held-out data."
    scores = f"{held_out.metric_title} {held_out.text('recommended')} against {held_out.text(held_out.audited)}"
    if held_out.recommendation_helps:
        return f"{best.label}: that {effect}, and helps on held-out data ({scores})."
    return f"The cheapest change that {effect} ({_uncapitalised(best.label)}) does not help on held-out data: {scores}."


def _uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]


def _input_advice(held_out: HeldOut) -> str:
    if not any(held_out.beats(run, "baseline") for run in held_out.scores if run != "baseline"):
        return "Look for better input or more data, not a stronger model: no short run beats one answer for all."
    if "both" not in held_out.scores:
        return "Work on generalisation, with more data or node features, since a stronger model has nothing to add."
    if held_out.beats("features", "both"):
        return "Compare with a model that ignores the edges: in short runs, features alone beat message passing."
    if not held_out.beats("both", "features"):
        return "Compare with a model that ignores the edges: in short runs, message passing adds nothing clear."
    if not held_out.beats("both", "structure"):
        return "Look for better features: in short runs, the present ones add nothing clear to the structure alone."
    return "Keep this model and work on its training: in short runs, features and structure both help."


def what_to_change(audit: Audit) -> str:
    twins = None if audit.twins is None else audit.twins.counts()
    if twins is not None and twins["twins"] >= _MANY_TWINS * twins["test"]:
        return (
            f"Mend the split first: {twins['twins']:,} of its {counted(twins['test'], f'test {audit.noun}')} "
            "have a twin in training, so remove the twins or report the score without them."
        )
    helps = None if audit.held_out is None else audit.held_out.recommendation_helps
    recommendation = recommendation_sentence(audit)
    if recommendation is not None and (helps or (helps is None and not audit.is_trivial)):
        return recommendation
    kinships = [conflict.chemistry.kind for conflict in audit.conflicts if conflict.chemistry is not None]
    if listed_twice := kinships.count(Kinship.SAME_COMPOUND):
        compounds = counted(listed_twice, "compound")
        return f"Check the {compounds} listed more than once with different labels, and correct, merge or drop them."
    if audit.target.level == "graph" and audit.conflicts and _only_duplicates(audit) and recommendation is None:
        return "Check the labels of the duplicates: correct or drop them, or add an input that tells them apart."
    if recommendation is not None and not audit.is_trivial:
        return recommendation
    if audit.held_out is not None and (audit.is_trivial or not audit.conflicts):
        return _input_advice(audit.held_out)
    if audit.is_trivial:
        return "A stronger model has little or nothing to add, so judge any change by its score on held-out data."
    if audit.conflicts:
        return "No change of depth, input or model that was tried does better, so look for other input."
    return "Nothing needs to change for it to fit this data; whether it generalises is for training to show."


def _duplicates_sentence(audit: Audit) -> str:
    best = audit.duplicates_limit
    if best is None:
        return "The search for true duplicates ran out of time."
    if _only_duplicates(audit):
        if audit.recommendation is not None:
            return "Those that collide are identical on this input, so no model does better without more of it."
        return "True duplicates force every one of these errors, so no model does better on this input."
    if not any(conflict.unavoidable for conflict in audit.conflicts):
        return "No true duplicates have different labels."
    measure = "an RMSE of " if audit.target.is_regression else ""
    return f"True duplicates hold any model to {measure}{score_text(audit.target, best)} on this input."


def _homophily_sentence(audit: Audit) -> str | None:
    found = audit.homophily
    if found is None:
        return None
    meaning = "neighbours are somewhat alike"
    if found.adjusted >= _HOMOPHILOUS:
        meaning = "neighbours are alike, which suits message passing"
    elif abs(found.adjusted) < _NEAR_CHANCE:
        meaning = "a neighbour's label alone says little about a node's"
    elif found.adjusted < 0:
        meaning = "neighbours tend to differ, so keep a node's own state apart from its messages"
    if found.edge is None:
        return f"Across an edge, the labels have a correlation of {found.adjusted:.2f}: {meaning}."
    return f"Label homophily is {found.edge:.3f}, where chance gives {found.chance:.3f}: {meaning}."


def _held_out_sentence(held_out: HeldOut) -> str:
    words = {"features": "features alone", "structure": "structure alone", "both": "both"}
    scores = [f"{held_out.text(run)} with {title}" for run, title in words.items() if run in held_out.scores]
    return f"In short runs, the held-out {held_out.metric_title} is {listed(scores)}."


def further_findings(audit: Audit) -> list[str]:
    """What follows the first three sentences."""
    found: list[str | None] = []
    if bounded := [curve.title for curve in audit.curves if curve.is_bound]:
        found.append(f"For {listed(bounded)} the ceilings are only upper bounds, which perhaps no weights reach.")
    if audit.conflicts:
        found.append(_duplicates_sentence(audit))
    if audit.errors is not None:
        found.append(audit.errors.sentence(audit.noun))
    if audit.twins is not None:
        none = f"None of the {counted(len(audit.twins.test), f'test {audit.noun}')} has a twin in training."
        found.append(leak_sentence(audit.twins.counts(), audit.noun) or none)
    if audit.is_trivial:
        limit = "A low floor" if audit.target.is_regression else "A high ceiling"
        shuffled = score_text(audit.target, audit.last.shuffled)
        found.append(f"{limit} says little here: shuffled labels reach {shuffled}.")
    found.append(_homophily_sentence(audit))
    if audit.held_out is not None:
        found.append(_held_out_sentence(audit.held_out))
    recommendation = recommendation_sentence(audit)
    if recommendation != what_to_change(audit):
        found.append(recommendation)
    return [sentence for sentence in found if sentence]
