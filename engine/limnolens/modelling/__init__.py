"""Training only: folds, selection, tuning, calibration, explanation, statistics, export."""
