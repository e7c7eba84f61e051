"""Residues, and the files that hold sequences and their labels."""
