# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Answers a pickled Job, and then each round's Advice, with the next frame or at the end None.

It fails as SUMO's own programs do: with "Error: ..." on standard error, and a status of 1.
"""

import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path


def main() -> None:
    with os.fdopen(os.dup(1), "wb") as answers:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # a detector may write to standard output
        from cipherlane_traffic.sumo.followers import Followers
        from cipherlane_traffic.sumo.job import TRIPS
        from cipherlane_traffic.sumo.simulation import Frames

        frames = Frames(pickle.load(sys.stdin.buffer))
        followers = Followers()
        with suppress(EOFError):
            while True:
                pickle.dump(frames.next(), answers)
                answers.flush()
                followers.follow(pickle.load(sys.stdin.buffer))
        Path(TRIPS).write_bytes(pickle.dumps(frames.close()))


if __name__ == "__main__":
    try:
        main()
    except Exception as error:
        # libsumo's words for an error that SUMO has printed already
        sys.exit(1 if str(error) == "Process Error" else f"Error: {error}")
