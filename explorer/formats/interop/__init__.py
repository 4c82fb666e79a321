"""Graphs to and from the objects of other Python libraries."""
