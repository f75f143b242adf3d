# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A test runner that fails is never counted as passing."""

import pytest
from checks.tally import Tally


@pytest.mark.parametrize(
    ("report", "succeeded", "expected"),
    [
        ("<s><testcase/><testcase><skipped/></testcase></s>", True, (1, 0, 1)),
        ("<s><testcase><failure/></testcase><testcase><error/></testcase></s>", False, (0, 2, 0)),
        ("<s><testcase/></s>", False, (1, 1, 0)),
        ("<s><testcase", True, (0, 1, 0)),
    ],
)
def test_cases_are_counted_and_a_crash_is_a_failure(tmp_path, report, succeeded, expected):
    (tmp_path / "report.xml").write_text(report)
    assert Tally.from_junit(tmp_path / "report.xml", succeeded) == Tally(*expected)
