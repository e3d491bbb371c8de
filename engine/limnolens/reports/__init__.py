"""The one HTML report builder, and its plots."""
