"""Lake maps: from values at sites to surfaces, their uncertainty, and where to act."""
