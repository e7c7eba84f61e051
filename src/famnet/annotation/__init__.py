"""From a model and input files to the user's tables."""
