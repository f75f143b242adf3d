# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
import gc
import os
import sys

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's idle threads spin
os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or it looks through every package
gc.set_threshold(50_000)  # Imports and traces make many objects, and hardly any garbage.

from cipherlane_tools.cli import main  # noqa: E402

if __name__ == "__main__":
    sys.exit(main())
