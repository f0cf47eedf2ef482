"""`cola cache`."""

import typer

app = typer.Typer(help="Look at or empty the cache of samples and scores.", rich_markup_mode=None)


@app.command()
def info() -> None:
    """Show where the cache is, and how large."""
    from causal_cola.backends.cache import Cache, default_folder, size_limit
    from causal_cola.report.terminal import visible

    entries, size = Cache(default_folder()).usage()
    typer.echo(f"Folder:  {visible(str(default_folder()))}")
    typer.echo(f"Entries: {entries:,}")
    typer.echo(f"Size:    {size / 1e6:,.1f} MB of at most {size_limit() / 1e6:,.0f} MB")


@app.command()
def clear() -> None:
    """Forget every sample and score. Downloaded models and data sets stay."""
    from causal_cola.backends.cache import Cache, default_folder

    Cache(default_folder()).clear()
    typer.echo("The cache is empty.")
