# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The progress bar of long work."""

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress


def progress_bar() -> Progress:
    """With the time left. It is disabled unless the output goes to a terminal or a notebook."""
    console = Console()
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    return Progress(
        *columns, console=console, disable=not (console.is_terminal or console.is_jupyter)
    )
