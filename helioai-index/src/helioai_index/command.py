from pathlib import Path
from typing import Annotated

import typer

from helioai.commands import runtime_of


def index(
    context: typer.Context,
    inventory: Annotated[list[Path] | None, typer.Option(metavar="FILE")] = None,
    rebuild: bool = False,
) -> None:
    """Build or top up the product index."""
    from helioai.tasks import Task
    from helioai_index.library import Library
    from helioai_index.updating import update

    runtime = runtime_of(context)
    update(runtime, runtime.service(Library).store, Task(), inventory or (), rebuild)
