"""Parameters, units, lab tables, standards and indices."""
