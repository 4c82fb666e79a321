"""Writes figures, embeddings, coloured graphs and reports. Only pixels and PDF need Qt."""
