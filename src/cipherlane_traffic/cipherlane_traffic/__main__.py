# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Sets the process up before anything slow is imported, then runs the conductor."""

import os
import signal
import sys
from typing import NoReturn

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def _stop(*_: object) -> NoReturn:
    for number in _STOP_SIGNALS:  # a second signal must not cut the cleaning up short
        signal.signal(number, lambda *_: None)
    sys.exit(0)


if __name__ == "__main__":
    for stop_signal in _STOP_SIGNALS:
        signal.signal(stop_signal, _stop)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads spin

    from cipherlane_traffic.cli import main

    sys.exit(main(sys.argv[1:]))
