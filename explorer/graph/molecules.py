"""How a graph holds molecules: the atom and bond features of the Open Graph Benchmark (Hu et al., 2020)."""

import numpy as np

from explorer.arrays import Array
from explorer.graph.column import Column
from explorer.graph.graph import BOND_TYPE, ELEMENT, Graph

#: R or S. Unlike OGB's `chirality`, it does not depend on the order in which a file lists the atoms.
CIP_LABEL = "cip_label"
#: The value of a feature that OGB has no code of its own for.
OTHER = "other"

_PERIODS = (
    "H He",
    "Li Be B C N O F Ne",
    "Na Mg Al Si P S Cl Ar",
    "K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr",
    "Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe",
    "Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn",
    "Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr Rf Db Sg Bh Hs Mt Ds Rg Cn Nh Fl Mc Lv Ts Og",
)
ELEMENTS = tuple(symbol for period in _PERIODS for symbol in period.split())

#: A feature's values in the order of OGB's codes: words, or whole numbers. Any other value has the next code.
Values = tuple[str, ...] | range
ATOM_VALUES: dict[str, Values] = {
    ELEMENT: ELEMENTS,
    "chirality": ("none", "clockwise", "anticlockwise", "unknown"),
    "degree": range(11),
    "formal_charge": range(-5, 6),
    "num_hs": range(9),
    "num_radical_electrons": range(5),
    "hybridization": ("sp", "sp2", "sp3", "sp3d", "sp3d2"),
    "is_aromatic": range(2),
    "is_in_ring": range(2),
}
BOND_VALUES: dict[str, Values] = {
    BOND_TYPE: ("single", "double", "triple", "aromatic"),
    "stereo": ("none", "Z", "E", "cis", "trans"),
    "is_conjugated": range(2),
}
ATOM_FEATURES = tuple(ATOM_VALUES)
BOND_FEATURES = tuple(BOND_VALUES)


def is_molecular(graph: Graph) -> bool:
    return graph.is_molecular


def has_ogb_features(graph: Graph) -> bool:
    has_atoms = all(name in graph.node_data for name in ATOM_FEATURES)
    return has_atoms and all(name in graph.edge_data for name in BOND_FEATURES) and graph.is_molecular


def default_edge_features(graph: Graph) -> tuple[str, ...]:
    """The bond features are default input wherever the atom features are."""
    if has_ogb_features(graph) and set(ATOM_FEATURES) <= set(graph.default_features):
        return BOND_FEATURES
    return ()


def _codes(column: Column, values: Values) -> Array:
    if isinstance(values, range):
        numbers = column.as_numbers().values
        codes = np.where(np.isin(numbers, values), numbers - values.start, len(values))
        # A yes-or-no feature has no code for "other", which an atom drawn by hand would get.
        return (codes % 2 if len(values) == 2 else codes).astype(np.int64)
    text = column.as_text()
    of_levels = [values.index(level) if level in values else len(values) for level in text.levels or ()]
    return np.array([*of_levels, len(values)], dtype=np.int64)[text.values]


def atom_codes(graph: Graph) -> Array:
    """OGB's `x`: nine whole numbers for each atom."""
    return np.column_stack([_codes(graph.node_data[name], values) for name, values in ATOM_VALUES.items()])


def bond_codes(graph: Graph) -> Array:
    """OGB's `edge_attr`: three whole numbers for each bond."""
    return np.column_stack([_codes(graph.edge_data[name], values) for name, values in BOND_VALUES.items()])


def word_column(codes: Array, words: tuple[str, ...]) -> Column:
    """The words that the codes stand for. Only those that occur become levels."""
    occurs = np.bincount(codes, minlength=len(words)) > 0
    levels = tuple(word for word, used in zip(words, occurs, strict=True) if used)
    return Column((np.cumsum(occurs) - 1)[codes], levels)


def are_ogb_codes(codes: Array, features: dict[str, Values]) -> bool:
    if codes.ndim != 2 or codes.shape[1] != len(features) or (codes != np.round(codes)).any():
        return False
    highest = [1 if len(values) == 2 else len(values) for values in features.values()]
    return bool(((codes >= 0) & (codes <= highest)).all())


def features_from_codes(codes: Array, features: dict[str, Values]) -> dict[str, Column]:
    """The inverse of `atom_codes` and `bond_codes`."""
    columns = {}
    for (name, values), own in zip(features.items(), codes.astype(np.int64).T, strict=True):
        if isinstance(values, range):
            columns[name] = Column(own + values.start)
        else:
            columns[name] = word_column(own, (*values, OTHER))
    return columns
