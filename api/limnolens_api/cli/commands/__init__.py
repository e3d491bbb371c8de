"""One module a command, each with a Typer `app` that `cli.main` picks up.

`--help` imports all of them, so each imports the library inside its command function.
"""
