# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Counts of checks. A test case is one check, and so is a linter's pass over the sources."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree


@dataclass(frozen=True)
class Tally:
    passed: int = 0
    failed: int = 0
    skipped: int = 0

    def __add__(self, other: Tally) -> Tally:
        return Tally(
            self.passed + other.passed, self.failed + other.failed, self.skipped + other.skipped
        )

    def __str__(self) -> str:
        return f"{self.passed} passed, {self.failed} failed, {self.skipped} skipped"

    @classmethod
    def of(cls, succeeded: bool) -> Tally:
        return cls(passed=1) if succeeded else cls(failed=1)

    @classmethod
    def from_junit(cls, report: Path, succeeded: bool) -> Tally:
        """A runner that failed counts as a failure even if its report has none, or is missing."""
        try:
            cases = list(ElementTree.parse(report).iter("testcase"))
        except (OSError, ElementTree.ParseError):
            return cls(failed=1)
        tally = cls()
        for case in cases:
            tags = {child.tag for child in case}
            if tags & {"failure", "error"}:
                tally += cls(failed=1)
            elif "skipped" in tags or case.get("status") == "disabled":
                tally += cls(skipped=1)
            else:
                tally += cls(passed=1)
        return tally if succeeded or tally.failed else tally + cls(failed=1)
