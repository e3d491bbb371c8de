"""The ways in: the command line, HTTP, and the services they share."""
