"""Searching proteins with profiles, or with DIAMOND."""
