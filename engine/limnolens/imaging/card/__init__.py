"""The printed calibration card: its layout, its print, and what it tells about a photo."""
