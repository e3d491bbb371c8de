"""The `limnolens` command."""
