"""From pixels to the calibrated, screened colour of the water."""
