"""What clsoa-profile counts, and what it advises."""

import unittest
from pathlib import Path

from support import FEATURES, PLAIN_OPENCL, WORKLOADS, CaseWithFolder, Json, job, report_of

SOURCE = Path(__file__).resolve().with_name("patterns.cl")


def patterns(*kernels: str) -> list[object]:
    return [WORKLOADS, "file", SOURCE, "", *kernels]


def find(report: Json, kernel: str, text: str, parameter: str = "a") -> Json:
    [accesses] = [each["accesses"] for each in report["kernels"] if each["name"] == kernel]
    [found] = [each for each in accesses if text in each["source"] and each["parameter"] == parameter]
    return found


def shape(access: Json) -> tuple[float, float, str]:
    return access["lanes_per_request"], access["sectors_per_request"], access["pattern"]


class Counts(unittest.TestCase):
    report: Json

    @classmethod
    def setUpClass(cls) -> None:
        cls.report = report_of(*patterns("counted_by_hardware", "branches", "loops", "calls",
                                         "rows_2d", "shared", "vectors", "fields"))

    def test_sectors_are_those_that_nvidias_counters_give(self) -> None:
        for text, sectors, efficiency, pattern, stride in [
            ("= a[i]", 4, 1, "coalesced", None),
            ("a[i + 1]", 5, 0.8, "misaligned", None),
            ("a[2 * i]", 8, 0.5, "strided", 2),
            ("a[3 * i]", 12, 0.333333, "strided", 3),
            ("a[12 * i]", 32, 0.125, "strided", 12),
            ("a[get_group_id(0)]", 1, 0.125, "broadcast", None),
            ("a[65535 - i]", 4, 1, "coalesced", None),
            ("float4", 16, 1, "coalesced", None),
            ("uchar", 1, 1, "coalesced", None),
        ]:
            with self.subTest(text):
                access = find(self.report, "counted_by_hardware", text)
                keys = ("kind", "sectors_per_request", "efficiency", "pattern", "stride", "requests")
                self.assertEqual([access[key] for key in keys],
                                 ["load", sectors, efficiency, pattern, stride, 64 * 8])
                self.assertEqual(access["bytes_moved"], 65536 // 32 * sectors * 32)

    def test_addresses_come_from_the_real_inputs(self) -> None:
        access = find(self.report, "counted_by_hardware", "a[at[i]]")
        self.assertEqual(access["pattern"], "scattered")
        self.assertGreater(access["sectors_per_request"], 31.5)

    def test_every_access_has_its_file_line_and_text(self) -> None:
        lines = SOURCE.read_text().splitlines()
        for kernel in self.report["kernels"]:
            self.assertTrue(kernel["accesses"])
            for access in kernel["accesses"]:
                self.assertEqual(access["file"], str(SOURCE))
                self.assertEqual(access["source"], lines[access["line"] - 1].strip())

    def test_each_branch_has_its_own_lanes(self) -> None:
        self.assertEqual(shape(find(self.report, "branches", "= 1", "out")), (8, 1, "coalesced"))
        self.assertEqual(shape(find(self.report, "branches", "= 2", "out")), (24, 6, "strided"))

    def test_lanes_meet_in_the_same_turn_of_each_loop(self) -> None:
        self.assertEqual(shape(find(self.report, "loops", "== k")), (8, 1, "coalesced"))
        self.assertEqual(shape(find(self.report, "loops", "++j")), (24, 3, "coalesced"))

    def test_lanes_meet_in_the_same_call(self) -> None:
        self.assertEqual(shape(find(self.report, "calls", "from[index]")), (24, 3, "coalesced"))

    def test_a_warp_spans_rows_of_a_2d_group(self) -> None:
        self.assertEqual(shape(find(self.report, "rows_2d", "a[Y * 256 + X]")), (32, 4, "coalesced"))
        self.assertEqual(shape(find(self.report, "rows_2d", "a[X * 256 + Y]")), (32, 16, "strided"))
        self.assertEqual(shape(find(self.report, "rows_2d", "X + 1]")), (32, 6, "misaligned"))

    def test_atomics_copies_and_vector_loads(self) -> None:
        atomic = find(self.report, "shared", "atomic_inc", "out")
        self.assertEqual((atomic["kind"], atomic["requests"]), ("atomic", 2 * 64 * 8))
        self.assertEqual(shape(atomic), (32, 4, "coalesced"))
        self.assertEqual(shape(find(self.report, "shared", "async_work")), (32, 4, "coalesced"))
        wide = find(self.report, "shared", "vload3")
        self.assertEqual((wide["requests"], wide["sectors_per_request"], wide["efficiency"]),
                         (3 * 64 * 8, 12, 1))

    def test_a_vector_is_stored_in_one_request_and_its_padding_is_not_used(self) -> None:
        [accesses] = [each["accesses"] for each in self.report["kernels"] if each["name"] == "vectors"]
        self.assertEqual([(each["requests"], each["sectors_per_request"], each["efficiency"], each["pattern"])
                          for each in accesses if each["kind"] == "store"],
                         [(64 * 8, 16, share, "coalesced") for share in (1, 1, 0.75)])

    def test_the_preludes_accesses_are_the_users_and_name_their_fields(self) -> None:
        load = find(self.report, "fields", "Cell_load", "cells")
        store = find(self.report, "fields", "SOA_AT", "cells")
        self.assertEqual([(each["kind"], each["field"], each["efficiency"]) for each in (load, store)],
                         [("load", "flow.y", 1), ("store", "weights", 1)])

    def test_warp_sector_and_sample_are_options(self) -> None:
        report = report_of("--warp", 64, "--sector", 128, "--groups", 3, *patterns("counted_by_hardware"))
        self.assertEqual(shape(find(report, "counted_by_hardware", "a[i + 1]")), (64, 3, "misaligned"))
        self.assertIn("Sampled 3 of 256 work-groups in 1 of 1 launch", report["text"])


class Advice(CaseWithFolder):
    def test_structs_without_clsoa_beside_columns(self) -> None:
        before, after = report_of(PLAIN_OPENCL), report_of(*job("columns", "one_field"))
        for report, parameter, line, efficiency in (before, "lights", 3, 0.125), (after, "v", 4, 1):
            self.assertEqual([(each["line"], each["kind"], each["parameter"], each["field"], each["efficiency"])
                              for each in report["kernels"][0]["accesses"]],
                             [(line, kind, parameter, "intensity", efficiency) for kind in ("load", "store")])
        [advice] = before["advice"]
        self.assertEqual((advice["record"], advice["actions"]), ("Light", ["split"]))
        self.assertEqual(advice["bytes_saved"], 3 * 4096 * 2 * (32 - 4))

    def test_each_kernel_under_each_layout_is_led_to_the_fastest(self) -> None:
        packed = "clsoa::packed(&T::pos, &T::color)"
        together = "clsoa::together(&T::pos, &T::color, &T::intensity)"
        # The options to paste, or None to leave it alone.
        expected = {
            "one_field": {"columns": None, "packed": None, "together": "", "tight": packed},
            "every_field": {"columns": packed, "packed": None, "together": packed, "tight": packed},
            "gather": {"columns": together, "packed": together, "together": None, "tight": together},
        }
        for kernel, layouts in expected.items():
            for layout, options in layouts.items():
                with self.subTest(kernel=kernel, layout=layout):
                    [advice] = report_of(*job(layout, kernel))["advice"]
                    self.assertEqual(advice["actions"] == ["leave"], options is None)
                    code = advice["record_traits"].replace(f"&{advice['record']}::", "&T::")
                    self.assertEqual(code.partition("clsoa::options(")[2].removesuffix(");\n};\n").strip(),
                                     options or "")

    def test_a_record_under_two_layouts_has_one_verdict(self) -> None:
        report = report_of(WORKLOADS, "both_ways")
        [advice] = report["advice"]
        self.assertEqual((advice["actions"], advice["kernels"]), (["split"], ["dim", "one_field"]))
        self.assertNotIn("leave it alone", report["text"])

    def test_the_gain_comes_first_and_then_the_lines_that_cost_most(self) -> None:
        text = report_of(PLAIN_OPENCL)["text"]
        self.assertRegex(text, r'(?s)set_layout\("columns"\).*lines that cost most\n  <source>:3: lights'
                               r".*688 kB moved for nothing in dim.*kernel dim: uses 12.5%")

    def test_the_traits_keep_what_the_type_has_already(self) -> None:
        [advice] = report_of(*job("packed", "gather"))["advice"]
        for kept in ('auto name = "Light"', "auto match = clsoa::by_name", "bool copy_as_bytes = true"):
            self.assertIn(f"static constexpr {kept};", advice["record_traits"])

    def test_only_the_gathered_fields_are_kept_together(self) -> None:
        [advice] = report_of(*patterns("some_gathered"))["advice"]
        self.assertIn("clsoa::vec3(&Cell::normal)", advice["record_traits"])
        self.assertIn("clsoa::together(&Cell::flow, &Cell::normal)", advice["record_traits"])

    def test_advice_groups_only_what_set_layout_can_name(self) -> None:
        source = self.write("k.cl", """
            typedef struct { float a; union { float mass; int id; }; struct { float b; }; float rest[13]; } T;
            kernel void k(global T* v, global uint* out) {
              size_t i = get_global_id(0), j = i * 4099 % 65536;
              out[i] = v[j].a + v[j].mass + v[j].b;
            }""")
        report = report_of(FEATURES, "structs", source)
        self.assertEqual({each["field"] for each in report["kernels"][0]["accesses"] if each["parameter"] == "v"},
                         {"a", "mass", "b"})
        self.assertLessEqual(set(report["advice"][0]["layout"].split()), {"a", "b"})

    def test_a_record_that_every_lane_shares_is_left_alone(self) -> None:
        report = report_of("--fail-under", 100, *patterns("same_record"))
        self.assertEqual(report["kernels"][0]["efficiency"], 1)
        self.assertIn("kernel same_record: uses 100%", report["text"])
        self.assertNotIn("lines that cost most", report["text"])
        [advice] = report["advice"]
        self.assertEqual(advice["actions"], ["leave"])
        self.assertIn("nothing to coalesce", advice["detail"])
