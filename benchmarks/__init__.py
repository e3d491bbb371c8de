"""Accuracy and speed, measured against the plain alternative in the same run."""
