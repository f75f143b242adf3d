# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Starts a program that never outlives this one."""

import ctypes
import gc
import os
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NoReturn

_PR_SET_PDEATHSIG = 1
_PR_SET_NAME = 15

Command = Sequence[str | os.PathLike[str]] | Callable[[], object]
"""A program with its arguments, or a function. That runs in a copy of this process, which is named
after it, and has no modules to import again."""


def start_child(
    command: Command, orphan_signal: int = signal.SIGKILL, **options: Any
) -> "subprocess.Popen[bytes]":
    """It gets `orphan_signal` when the calling thread ends, however it ends. Raises OSError.

    It has a session of its own, so Ctrl-C reaches only this process, which chooses the order.
    """
    prctl = ctypes.CDLL(None).prctl
    parent = os.getpid()

    def bind_to_parent() -> None:
        prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(orphan_signal))
        if os.getppid() != parent:
            os._exit(1)
        # Ignoring it for a moment discards a Ctrl-C that came before the new session began.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGINT, handler or signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        if callable(command):
            prctl(_PR_SET_NAME, command.__name__.encode())
            _become(command)

    program = [sys.executable] if callable(command) else command
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [])
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        return subprocess.Popen(
            program, start_new_session=True, preexec_fn=bind_to_parent, **options
        )
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _become(function: Callable[[], object]) -> NoReturn:
    """Does for a forked child what starting a Python program would, and never gets to `exec`."""
    status = 1
    try:
        gc.freeze()  # The parent's objects must not close descriptors whose numbers we use again.
        gc.enable()
        signal.set_wakeup_fd(-1)
        for number in signal.valid_signals():
            if callable(signal.getsignal(number)):
                signal.signal(number, signal.SIG_DFL)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_IGN)
        inherited = sys.stdout, sys.stderr  # noqa: F841  # kept, or they would be flushed
        sys.stdout, sys.stderr = (
            os.fdopen(descriptor, "w", 1, errors="backslashreplace") for descriptor in (1, 2)
        )
        highest = max(int(each.name) for each in Path("/proc/self/fd").iterdir())
        os.closerange(3, highest + 1)  # With its pipe closed, Popen returns.
        function()
        status = 0
    except SystemExit as end:
        status = int(end.code or 0)
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)
