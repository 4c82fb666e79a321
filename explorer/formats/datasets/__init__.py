"""Benchmark data sets, whose graphs, labels and splits often lie in several files."""
