from pathlib import Path
from typing import Annotated

import typer

from limnolens.errors import InputError
from limnolens_api.cli.console import progress_bar

app = typer.Typer()


@app.command()
def demo_lake(
    out: Annotated[Path, typer.Option(help="A new folder.")],
    white_sheet: Annotated[
        bool, typer.Option("--white-sheet", help="Use a white sheet in place of the card.")
    ] = False,
) -> None:
    """Render an invented lake to try the other commands on."""
    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out}: is not empty; name a new folder")
    from limnolens.simulation.lake import SITES, write_demo_lake

    with progress_bar() as progress:
        write_demo_lake(out, card=not white_sheet, progress=progress)
    typer.echo(
        f"Wrote {out}: rendered photos of {SITES} sites, lab values, a shoreline and inlets."
    )
