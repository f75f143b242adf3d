# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Usage: python -m fuzzing PROGRAM CORPUS_FOLDER [libFuzzer's options]"""

import importlib
import sys
from functools import partial
from pathlib import Path

import atheris

from fuzzing import PROGRAMS

_LIMITS = ["-max_len=8192", "-timeout=60", "-rss_limit_mb=1024"]


def main(program: str, corpus: Path, options: list[str]) -> None:
    with atheris.instrument_imports(include=["cipherlane_traffic", "cipherlane_tools"]):
        module = importlib.import_module(f"fuzzing.{program}")
    from fuzzing.target import feed, seeds

    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds(module.TARGETS)):
        (corpus / f"seed-{number}").write_bytes(seed)
    words = corpus.with_name(f"{corpus.name}.dict")
    escaped = ("".join(f"\\x{byte:02x}" for byte in word) for word in module.WORDS)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    arguments = [sys.argv[0], str(corpus), f"-dict={words}", *_LIMITS, *options]
    atheris.Setup(arguments, partial(feed, module.TARGETS))
    atheris.Fuzz()


if __name__ == "__main__":
    if len(sys.argv) < 3 or sys.argv[1] not in PROGRAMS:
        sys.exit(f"{__doc__}\nThe programs are {', '.join(PROGRAMS)}.")
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3:])
