"""How a data set's own loader lays its attributes out as tensors."""

from typing import NamedTuple

#: In a heterogeneous graph, a tensor is listed as NAME@TYPE, for a node type or a relation.
OF_TYPE = "@"


class TensorSpec(NamedTuple):
    """One tensor, such as PyTorch Geometric's `x`, made of attributes that stand side by side."""

    #: "node", "edge" or "graph".
    owner: str
    attributes: tuple[str, ...]
    #: "float", "int64" or "bool".
    dtype: str
    #: The shape of one item's entry: () for a single number, (9,) for a row of nine.
    shape: tuple[int, ...]
