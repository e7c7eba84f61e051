"""Torch networks: their layers, one training loop, and fast prediction."""
