"""Errors, safe writing, tables, threads and outside programs."""
