"""What a model is given, and the exact partitions of it: colour refinement and symmetry. No floats decide here."""
