"""Scenes through QPainter: the screen, PNG and PDF."""
