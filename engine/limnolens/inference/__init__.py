"""From a model folder and a measurement to estimates and decisions. Light imports only."""
