"""The registry of studies, and one short module for each, composed from `modelling`."""
