"""An audit's findings as tables: short ones for readers, and whole ones for spreadsheets."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from explorer.analysis.audit.ceilings import Audit
from explorer.analysis.audit.conflicts import VERDICTS, Conflict
from explorer.analysis.audit.held_out import RUN_TITLES, HeldOut
from explorer.analysis.audit.limits import auc_text, error_text, percent
from explorer.analysis.audit.links import LinkAudit
from explorer.errors import ExplorerError
from explorer.files import PathLike
from explorer.formats import suffix_of, write_table
from explorer.graph import Graph
from explorer.graph.chemistry import Kinship
from explorer.graph.sources import FILE_ROW, SMILES, given_name, graph_row, graph_smiles
from explorer.prose import counted, listed, shortened
from explorer.scene.audit import table_header, table_rows

TABLE_SUFFIXES = (".csv", ".tsv")
_KINSHIPS = {
    Kinship.SAME_COMPOUND: "one compound, listed twice",
    Kinship.STEREOISOMERS: "stereoisomers",
    Kinship.ISOTOPES: "they differ only in isotopes",
    Kinship.SAME_SKELETON: "they differ in bond types, charges or hydrogens that the model is not given",
}
Row = dict[str, Any]


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    #: The columns that are aligned to the right.
    numeric: Collection[int] = ()
    #: How many rows were left out, and the option that writes them all.
    more: int = 0
    option: str = ""


def named(audit: Audit, graph: Graph, item: int, most: int = 24) -> str:
    """An item with its row in the user's file, and its label."""
    target = audit.target
    row = target.item_row(graph, item)
    answer = target.answer_text(item) if target.is_regression else f"label {shortened(target.answer_text(item), 24)}"
    details = answer if row is None else f"row {row}, {answer}"
    return f"{target.item_name(graph, item, most)} ({details})"


def verdict(conflict: Conflict) -> str:
    if conflict.chemistry is not None:
        return _KINSHIPS[conflict.chemistry.kind]
    text = VERDICTS[conflict.cause]
    if conflict.unavoidable and conflict.cause != "symmetric":
        text += f"; duplicates still force {counted(conflict.unavoidable, 'error')}"
    return text


def _pair_first(conflict: Conflict) -> list[int]:
    """The members. The pair comes first, so that even a shortened list shows two labels."""
    return list(dict.fromkeys([*conflict.pair, *conflict.members.tolist()]))


def conflict_header(audit: Audit) -> tuple[str, str, str, str]:
    items = f"{audit.noun.title()}s"
    if audit.target.is_regression:
        return items, "Range", "Squared error", "Verdict"
    return items, "Label counts", "Errors", "Verdict"


def conflict_cells(audit: Audit, conflict: Conflict, graph: Graph) -> tuple[str, str, str, str]:
    """The members, each with its label; how many have each label; the errors; and the verdict."""
    target = audit.target
    members = _pair_first(conflict)
    names = [named(audit, graph, member) for member in members[:3]]
    if len(members) > 3:
        names[2] = f"{len(members) - 2:,} more"
    if target.is_regression:
        return listed(names), error_text(np.ptp(target.values[members])), error_text(conflict.cost), verdict(conflict)
    held = [f"{label} (×{count:,})" for label, count in Counter(map(target.answer_text, members)).most_common()]
    return listed(names), listed(held, 3), f"{conflict.errors:,}", verdict(conflict)


def depth_table(audit: Audit) -> Table:
    header = table_header(audit)
    return Table("By model and depth", header, table_rows(audit), range(1, len(header)))


def conflict_table(audit: Audit, graph: Graph, most: int) -> Table:
    rows = [conflict_cells(audit, conflict, graph) for conflict in audit.conflicts[:most]]
    title = f"Colliding with different labels: {counted(len(audit.conflicts), 'group')}"
    numeric = (1, 2) if audit.target.is_regression else (2,)
    return Table(title, conflict_header(audit), rows, numeric, len(audit.conflicts) - len(rows), "--conflicts")


def held_out_table(held_out: HeldOut) -> Table:
    rows = [(RUN_TITLES[run], held_out.text(run)) for run in held_out.scores]
    return Table("Short training runs", ("Input", f"Test {held_out.metric_title}"), rows, (1,))


def twin_table(audit: Audit, graph: Graph, most: int) -> Table:
    assert audit.twins is not None
    pairs = np.column_stack([audit.twins.test, audit.twins.twin_of])[audit.twins.has_twin].tolist()
    rows = [[named(audit, graph, item) for item in pair] for pair in pairs[:most]]
    header = (f"Test {audit.noun}", "Its twin in training")
    return Table(f"Twins across the split: {len(pairs):,}", header, rows, (), len(pairs) - len(rows), "--leaks")


def error_table(audit: Audit, graph: Graph, most: int) -> Table:
    errors = audit.errors
    assert errors is not None
    rows = []
    for item in errors.wrong[:most].tolist():
        rival = "" if errors.rivals[item] < 0 else named(audit, graph, errors.rivals[item])
        place = errors.predictions.places[item]
        rows.append((named(audit, graph, place), errors.predicted_text(item), errors.kinds[item], rival))
    header = (audit.noun.title(), "Predicted", "Error", "Collides with")
    title = f"Errors of {errors.predictions.source}: {len(errors.wrong):,}"
    return Table(title, header, rows, (), len(errors.wrong) - len(rows), "--errors")


def target_table(audits: Sequence[Audit]) -> Table:
    """A row for each target. A column that applies to none is left out."""
    columns = {
        "Target": [shortened(audit.target.name, 50) for audit in audits],
        "Labelled": [f"{len(audit.target.items):,}" for audit in audits],
        "Distinct": [f"{audit.last.distinct:,}" for audit in audits],
        "Groups in conflict": [f"{len(audit.conflicts):,}" for audit in audits],
    }
    if not all(audit.target.is_regression for audit in audits):
        columns["Ceiling"] = [percent(audit.last.ceiling) for audit in audits]
    if any(audit.last.auc_ceiling is not None for audit in audits):
        columns["AUC ceiling"] = [auc_text(audit.last.auc_ceiling) for audit in audits]
    if any(audit.target.for_training().is_regression for audit in audits):
        columns["RMSE floor"] = [error_text(audit.last.rmse_floor) for audit in audits]
    if any(audit.twins is not None for audit in audits):
        columns["Twins"] = ["–" if audit.twins is None else f"{audit.twins.has_twin.sum():,}" for audit in audits]
    return Table("By target", list(columns), list(zip(*columns.values(), strict=True)), range(1, len(columns)))


def relation_table(audit: LinkAudit, graph: Graph, most: int) -> Table:
    relations = audit.by_relation(graph)
    header = ("Relation", "Test", *(kind.title() for kind in audit.leaks.masks))
    rows = [(shortened(name, 50), *(f"{count:,}" for count in counts)) for name, counts in relations[:most]]
    return Table("By relation", header, rows, range(1, len(header)), len(relations) - len(rows), "--leaks")


def _identity(audit: Audit, graph: Graph, item: int, prefix: str = "") -> Row:
    """The columns by which the user finds an item in their own file."""
    number = int(audit.target.items[item])
    if audit.target.level == "node":
        return {f"{prefix}node": graph.names[number]}
    row: Row = {"graph": number}
    if FILE_ROW in graph.graph_data:
        row["row"] = graph_row(graph, number) or ""
    row["name"] = given_name(graph, number) or ""
    if SMILES in graph.graph_data:
        row["smiles"] = graph_smiles(graph, number) or ""
    return {prefix + heading: value for heading, value in row.items()}


def _label(audit: Audit, item: int) -> str | float:
    return float(audit.target.values[item]) if audit.target.is_regression else audit.target.answer_text(item)


def _conflict_rows(audit: Audit, graph: Graph) -> list[Row]:
    return [
        {
            "group": number,
            **_identity(audit, graph, member),
            "label": _label(audit, member),
            "cause": conflict.cause,
            "verdict": verdict(conflict),
        }
        for number, conflict in enumerate(audit.conflicts, 1)
        for member in _pair_first(conflict)
    ]


def _twin_rows(audit: Audit, graph: Graph) -> list[Row]:
    if audit.twins is None:
        return []
    pairs = np.column_stack([audit.twins.test, audit.twins.twin_of])[audit.twins.has_twin].tolist()
    return [
        {**_identity(audit, graph, item), "label": _label(audit, item), **_identity(audit, graph, twin, "twin_")}
        for item, twin in pairs
    ]


def _error_rows(audit: Audit, graph: Graph) -> list[Row]:
    errors = audit.errors
    if errors is None:
        return []
    rows = []
    for item in errors.wrong.tolist():
        place = errors.predictions.places[item]
        predicted = errors.predictions.values[item] if errors.target.is_regression else errors.predicted_text(item)
        rival = "" if errors.rivals[item] < 0 else named(audit, graph, errors.rivals[item], 200)
        answers = {"label": _label(audit, place), "predicted": predicted}
        rows.append({**_identity(audit, graph, place), **answers, "error": errors.kinds[item], "collides_with": rival})
    return rows


_ROWS = {"conflicts": _conflict_rows, "leaks": _twin_rows, "errors": _error_rows}


def check_table(path: PathLike) -> None:
    if suffix_of(path) not in TABLE_SUFFIXES:
        raise ExplorerError(f"{path}: a table is written as {' or '.join(TABLE_SUFFIXES)}")


def write_findings(what: str, audits: Sequence[Audit], graph: Graph, path: PathLike) -> None:
    """A row for each member of the "conflicts", each twin of the "leaks", or each of the "errors"."""
    check_table(path)
    rows = []
    for audit in audits:
        target = {"target": audit.target.name} if len(audits) > 1 else {}
        rows += [target | row for row in _ROWS[what](audit, graph)]
    header = list(dict.fromkeys(heading for row in rows for heading in row)) or [audits[0].target.level, "label"]
    write_table(path, header, ([row.get(heading, "") for heading in header] for row in rows))


def write_link_leaks(audit: LinkAudit, graph: Graph, path: PathLike) -> None:
    """A row for each test triple that leaks, with 1 under each way in which it does."""
    check_table(path)
    leaks = audit.leaks
    rows = []
    for place in np.flatnonzero(~leaks.is_clean).tolist():
        edge = leaks.test[place]
        relation = "" if graph.relations is None else graph.relations.text(edge) or ""
        triple = [graph.names[graph.sources[edge]], relation, graph.names[graph.targets[edge]]]
        rows.append([*triple, *(int(mask[place]) for mask in leaks.masks.values())])
    write_table(path, ["head", "relation", "tail", *leaks.masks], rows)
