"""Molecules: tables with a column of SMILES, .smi files, SDF and MOL."""
