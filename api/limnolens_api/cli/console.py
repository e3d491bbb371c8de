"""Terminal output. Progress and notes go to standard error, so that results can be piped."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from limnolens.progress import Progress


def note(message: str) -> None:
    typer.echo(message, err=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yields the callback that long library calls take."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    console = Console(stderr=True)
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, step: bar.update(task, completed=share, description=step)
