"""The phone app: static files, served at /field/."""
