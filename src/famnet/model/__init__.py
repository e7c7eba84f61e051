"""A method plus its calibration: train, save, load."""
