"""--tune's predicted gain, beside the gain once its advice is taken. Only the times of
clock_layer.cpp are steady enough to compare."""

import os
import unittest

from support import WORKLOADS, Json, report_of

ALL = 1 << 16
# By that clock, a sweep over all the declared structs, and one over a single record.
LONG_MS, SHORT_MS = 0.206608, 0.010064
SKIPPED_STATUS = 77


def sweeps(sizes: list[object], layout: str = "declared", unused_mebibytes: int = 4) -> Json:
    return report_of("--tune", "--groups", 1, WORKLOADS, "sizes", layout, unused_mebibytes, *sizes)


def setUpModule() -> None:
    if abs(sweeps([1])["kernel_ms"] - SHORT_MS) > 1e-5:
        print("SKIPPED: this needs an OpenCL loader with layers", flush=True)
        os._exit(SKIPPED_STATUS)  # unittest would report sys.exit as an error.


class Prediction(unittest.TestCase):
    def assert_predicted(self, sizes: list[object], unused_mebibytes: int = 4) -> Json:
        before, after = (sweeps(sizes, layout, unused_mebibytes) for layout in ("declared", "columns"))
        [tuning] = before["tuning"]
        self.assertEqual(tuning["best"], "columns")
        measured = before["kernel_ms"] / after["kernel_ms"]
        self.assertAlmostEqual(tuning["speedup"] / measured, 1, delta=0.05)
        return before

    def test_short_launches_are_not_taken_to_gain_as_much_as_long_ones(self) -> None:
        self.assert_predicted([ALL, ALL, 1, 256] * 4)

    def test_launches_of_one_length_are_told_apart_by_their_arguments(self) -> None:
        self.assert_predicted([ALL, f"{ALL}s"] * 8)

    def test_short_launches_count_even_if_none_could_be_saved(self) -> None:
        # The capture saves only the largest launch of a kernel whose buffers exceed 256 MiB.
        self.assert_predicted([ALL] + [1] * 20, unused_mebibytes=257)

    def test_long_launches_are_timed_among_many_short_ones(self) -> None:
        report = self.assert_predicted(([ALL] + [1] * 64) * 16 + [1])
        self.assertAlmostEqual(report["kernel_ms"] / (16 * LONG_MS + 1025 * SHORT_MS), 1, delta=0.04)

    def test_a_gain_of_under_three_microseconds_a_launch_is_noise(self) -> None:
        # Columns save 2.9 of 29 microseconds, and then 3.2.
        self.assertEqual(sweeps([301] * 4)["tuning"][0]["best"], "declared")
        self.assertEqual(sweeps([306] * 4)["tuning"][0]["best"], "columns")
