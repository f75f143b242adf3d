# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A simulation's results do not depend on its threads."""


def test_one_thread_and_several_give_the_same_figures(cli):
    def run_with(threads):
        cli.env["CIPHERLANE_THREADS"] = threads
        run = cli.run("trace", {"link.preset": "cv2x", "link.loss": 0.1, "duration_s": 8})
        metrics = run.messages["/cipherlane/metrics"]
        return run.zones, [(each.round, each.reports, each.latency_ms) for each in metrics]

    zones, metrics = run_with("1")
    assert len(metrics) > 20
    assert run_with("4") == (zones, metrics)


def test_a_bad_number_of_threads_is_refused(cli):
    cli.env["CIPHERLANE_THREADS"] = "many"
    run = cli.start_run("synthetic", {"duration_s": 1})
    assert run.process.wait() != 0
    assert "CIPHERLANE_THREADS" in run.stderr
