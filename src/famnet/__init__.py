"""Assign proteins to families."""

__version__ = "0.1.0"
