"""Water-quality screening from phone photos."""
