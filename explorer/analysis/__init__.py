"""Runs a model on a graph, finds what collides, and says why."""
