"""One file per panel. Each only turns results into widgets."""
