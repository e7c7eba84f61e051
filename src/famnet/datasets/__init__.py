"""Databases and users' files as tables of proteins and families, and their splits."""
