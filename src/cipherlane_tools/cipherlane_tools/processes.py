# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Child processes that never outlive this one, and stop in a known order."""

import os
import selectors
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from typing import IO, Any

from cipherlane_tools import terminal
from cipherlane_tools.errors import RunError, UserError
from cipherlane_traffic.children import start_child

_POLL_S = 0.05
_INSIST_AFTER_S = 5.0


def spawn(
    command: Sequence[str | os.PathLike[str]],
    *,
    orphan_signal: int = signal.SIGKILL,
    **streams: Any,
) -> "subprocess.Popen[bytes]":
    """Like `start_child`, with no input unless it is given one. Raises RunError."""
    streams.setdefault("stdin", subprocess.DEVNULL)
    try:
        return start_child(command, orphan_signal, **streams)
    except OSError as error:
        raise RunError(f"cannot start {command[0]}: {error.strerror}") from None


def ending(status: int) -> str:
    """How a process ended, as in "the TMC ...", from its return code."""
    if status - 128 in (signal.SIGINT, signal.SIGTERM):  # it ended itself in good order
        status = 128 - status
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


class StopRequest:
    """While entered, notes Ctrl-C, SIGTERM and SIGHUP, so that a run can end in good order.

    A repeat is ignored for the first seconds. After that it raises KeyboardInterrupt.
    """

    def __init__(self) -> None:
        self.signal: int | None = None
        self._since = 0.0
        self._previous: dict[int, Any] = {}

    def __enter__(self) -> "StopRequest":
        if threading.current_thread() is not threading.main_thread():
            return self  # which gets no signals
        wanted = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            wanted.append(signal.SIGHUP)
        self._previous = {number: signal.signal(number, self._note) for number in wanted}
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def _note(self, number: int, _: object) -> None:
        if self.signal is None:
            self.signal, self._since = number, time.monotonic()
        elif time.monotonic() - self._since > _INSIST_AFTER_S:
            raise KeyboardInterrupt


class Child:
    """One supervised program. Its `error:` line is held back, to become the run's message."""

    def __init__(self, name: str, process: "subprocess.Popen[bytes]", ends_itself: bool) -> None:
        self.name = name
        self.process = process
        self._ends_itself = ends_itself
        self._sent: list[int] = []
        self._error: str | None = None
        self._partial_line = b""

    def ended(self) -> bool:
        return self.process.poll() is not None

    def send(self, number: int) -> None:
        if not self.ended():
            self._sent.append(number)
            self.process.send_signal(number)

    def kill(self) -> None:
        """Ends it at once, with whatever it started, unless it has ended already."""
        if not self.ended():
            self._sent.append(signal.SIGKILL)
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()

    def failure(self) -> UserError | RunError | None:
        """Why it ended, if it has ended and should not have ended so."""
        status = self.process.poll()
        if status is None or (status == 0 and (self._ends_itself or self._sent)):
            return None
        if signal.SIGKILL in self._sent:
            return RunError(f"{self.name} did not stop when asked, and was killed")
        if -status in self._sent or status - 128 in self._sent:
            return None
        if self._error is None:
            return RunError(f"{self.name} {ending(status)} before the run was over")
        return (UserError if status == 2 else RunError)(f"{self.name}: {self._error}")

    def take_stderr(self, data: bytes) -> None:
        """Takes what was read from its standard error; nothing marks the end."""
        *lines, self._partial_line = (self._partial_line + data).split(b"\n")
        if not data and self._partial_line:
            lines.append(self._partial_line)
        for line in (raw.decode(errors="replace") for raw in lines):
            if line.startswith("error: ") and self._error is None:
                self._error = line.removeprefix("error: ")
            else:
                terminal.relay(line)


class Supervisor:
    """Starts children, relays their standard error, and on leaving kills any that still run."""

    def __init__(self, log: IO[bytes] | None = None) -> None:
        """`log` takes their standard output."""
        self._log = log
        self.children: list[Child] = []
        self._stderr = selectors.DefaultSelector()

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        for child in self.children:
            child.kill()
        for key in list(self._stderr.get_map().values()):
            self._close_stderr(key.data)
        self._stderr.close()

    def start(
        self,
        name: str,
        command: Sequence[str | os.PathLike[str]],
        *,
        ends_itself: bool = False,
        orphan_signal: int = signal.SIGKILL,
        **streams: int | IO[bytes] | None,
    ) -> Child:
        """Unless a child `ends_itself`, any exit before `stop` is a failure."""
        streams.setdefault("stdout", self._log)
        process = spawn(command, orphan_signal=orphan_signal, stderr=subprocess.PIPE, **streams)
        child = Child(name, process, ends_itself)
        self.children.append(child)
        assert process.stderr is not None
        self._stderr.register(process.stderr, selectors.EVENT_READ, child)
        return child

    def any_ended(self) -> bool:
        return any(child.ended() for child in self.children)

    def wait(self, condition: Callable[[], object], timeout_s: float = float("inf")) -> bool:
        """Returns whether the condition came true in time."""
        deadline = time.monotonic() + timeout_s
        while not condition():
            if time.monotonic() > deadline:
                return False
            self.relay(_POLL_S)
        return True

    def stop(self, children: Sequence[Child], grace_s: float) -> None:
        """Signals them together, and kills those that outlast the grace period."""
        for child in children:
            child.send(signal.SIGTERM)
        self.wait(lambda: all(child.ended() for child in children), grace_s)
        for child in children:
            child.kill()

    def failure(self) -> UserError | RunError | None:
        """The failure of the child that started first, since later ones depend on earlier ones."""
        while self.relay(0):
            pass
        return next(filter(None, (child.failure() for child in self.children)), None)

    def relay(self, timeout_s: float) -> bool:
        """Passes on what the children have written, and tells whether there was any."""
        ready = self._stderr.select(timeout_s)
        for key, _ in ready:
            data = os.read(key.fd, 65536)
            key.data.take_stderr(data)
            if not data:
                self._close_stderr(key.data)
        return bool(ready)

    def _close_stderr(self, child: Child) -> None:
        assert child.process.stderr is not None
        self._stderr.unregister(child.process.stderr)
        child.process.stderr.close()
