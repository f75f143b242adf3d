# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Child processes that never outlive this one, and stop in a known order."""

import os
import selectors
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from typing import IO, Any

from cipherlane_tools import terminal
from cipherlane_tools.errors import RunError, UserError
from cipherlane_traffic.children import Command, start_child

_POLL_S = 0.05
_SHORTEST_POLL_S = 0.002
_GATHER_S = 0.02
_INSIST_AFTER_S = 5.0


def spawn(
    command: Command,
    *,
    orphan_signal: int = signal.SIGKILL,
    **streams: Any,
) -> "subprocess.Popen[bytes]":
    """Like `start_child`, with no input unless it is given one. Raises RunError."""
    streams.setdefault("stdin", subprocess.DEVNULL)
    try:
        return start_child(command, orphan_signal, **streams)
    except OSError as error:
        name = command.__name__ if callable(command) else command[0]
        raise RunError(f"cannot start {name}: {error.strerror}") from None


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

    def take_errors(self, lines: list[str]) -> None:
        for line in lines:
            if line.startswith("error: ") and self._error is None:
                self._error = line.removeprefix("error: ")
            else:
                terminal.relay(line)


def screen_or(log: IO[bytes] | None) -> IO[bytes] | int | None:
    """Where a child is to print. In a terminal that is a pipe, to keep its lines above the bar."""
    return log or (subprocess.PIPE if sys.stdout.isatty() else None)


def say_lines(lines: list[str]) -> None:
    terminal.say("\n".join(lines))  # The bar is drawn again after each call.


class Pipes:
    """Hands on the whole lines that come through children's pipes."""

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    def add(self, pipe: IO[bytes] | None, take: Callable[[list[str]], None]) -> None:
        if pipe:
            self._selector.register(pipe, selectors.EVENT_READ, (pipe, take, bytearray()))

    def relay(self, timeout_s: float) -> bool:
        """Tells whether anything came."""
        ready = self._selector.select(timeout_s)
        for key, _ in ready:
            pipe, take, partial = key.data
            data = os.read(key.fd, 65536)
            *lines, partial[:] = (partial + (data or b"\n" * bool(partial))).split(b"\n")
            if lines:
                take([line.decode(errors="replace") for line in lines])
            if not data:
                self._selector.unregister(pipe)
                pipe.close()
        return bool(ready)

    def drain(self) -> None:
        while self.relay(0):
            pass

    def close(self) -> None:
        for key in self._selector.get_map().values():
            key.data[0].close()
        self._selector.close()


class Supervisor:
    """Starts children, relays what they print, and on leaving kills any that still run."""

    def __init__(self, log: IO[bytes] | None = None) -> None:
        """`log` takes their standard output."""
        self._log = log
        self.children: list[Child] = []
        self.pipes = Pipes()

    def __enter__(self) -> "Supervisor":
        return self

    def __exit__(self, *_: object) -> None:
        for child in self.children:
            child.kill()
        self.pipes.close()

    def start(
        self,
        name: str,
        command: Command,
        *,
        ends_itself: bool = False,
        orphan_signal: int = signal.SIGKILL,
        **streams: int | IO[bytes] | None,
    ) -> Child:
        """Unless a child `ends_itself`, any exit before `stop` is a failure."""
        streams.setdefault("stdout", screen_or(self._log))
        process = spawn(command, orphan_signal=orphan_signal, stderr=subprocess.PIPE, **streams)
        child = Child(name, process, ends_itself)
        self.children.append(child)
        self.pipes.add(process.stdout, say_lines)
        self.pipes.add(process.stderr, child.take_errors)
        return child

    def any_ended(self) -> bool:
        return any(child.ended() for child in self.children)

    def wait(self, condition: Callable[[], object], timeout_s: float = float("inf")) -> bool:
        """Returns whether the condition came true in time."""
        deadline, poll_s = time.monotonic() + timeout_s, _SHORTEST_POLL_S
        while not condition():
            if time.monotonic() > deadline:
                return False
            if self.pipes.relay(poll_s):
                time.sleep(_GATHER_S)  # for more lines, or for the end of whoever closed a pipe
            poll_s = min(1.5 * poll_s, _POLL_S)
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
        self.pipes.drain()
        return next(filter(None, (child.failure() for child in self.children)), None)
