"""Predictions for test folds, and their metrics."""
