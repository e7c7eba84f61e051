"""Databases and users' files, each read into the same protein and family tables."""
