"""The product's name and version, where any module may import them."""

TITLE = "GNN Explorer"
VERSION = "0.2.0"
