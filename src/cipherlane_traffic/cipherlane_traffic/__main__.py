# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Runs the conductor so that SIGINT and SIGTERM end it quietly, whenever and however often.

Its status is then the shell's for that signal, since 0 says that the traffic came to its end. A ROS
node is expected to leave with 0, so launch learns of the end from `bus.end_mark` instead.
"""

import os
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from cipherlane_scenario import Resolved


def _status(number: int) -> int:
    return 0 if "--ros" in sys.argv else 128 + number


def _on_stop(handler: Callable[..., None] | signal.Handlers) -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handler)


def _unwind(number: int, _: object) -> NoReturn:
    _on_stop(lambda *_: None)  # a second signal must not cut the cleaning up short
    sys.exit(_status(number))


def _signal_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception that is raised in a finalizer, or in a hook around a fork."""
    if isinstance(lost.exc_value, SystemExit):
        _on_stop(_unwind)
        threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGTERM)).start()
    else:
        sys.__unraisablehook__(lost)


def run(arguments: Sequence[str], scenario: "Resolved | None" = None) -> NoReturn:
    """`scenario` saves reading the file that the arguments name."""
    _on_stop(lambda number, _: os._exit(_status(number)))  # an import may print an exception
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads spin

    from cipherlane_traffic.cli import main

    sys.unraisablehook = _signal_again
    _on_stop(_unwind)
    try:
        sys.exit(main(arguments, scenario))
    finally:
        _on_stop(signal.SIG_IGN)  # Python drops its own handlers as it shuts down


if __name__ == "__main__":
    run(sys.argv[1:])
