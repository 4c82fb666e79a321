"""Delimited text and workbooks: edge lists, triples, node tables, matrices and adjacency lists."""
