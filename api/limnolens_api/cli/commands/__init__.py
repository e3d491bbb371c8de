"""One module a command, each with a Typer `app` that `cli.main` picks up.

Every run imports all of them, so each imports the library inside its command function.
"""
