"""The user's own model: loading its code, running it, and finding which of its outputs coincide."""
