"""A layer in motion: messages are sent, gathered and pooled, and the nodes update.

`messages` says what travels where, `capsules` draws each node's multiset, and `animation` puts both on a drawing as
Scene items that depend on the phase alone. None of it needs torch or Qt.
"""
