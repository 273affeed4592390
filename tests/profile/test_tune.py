"""--tune. Times come from clock_layer.cpp, by which a sweep over one small field is several times
as fast in columns. A loader without layers leaves the device's own clock, so the sweeps are large
enough to gain on a GPU too."""

import re
import shutil
from pathlib import Path

from support import FEATURES, PARAMS, TOOL, WORKLOADS, CaseWithFolder, Json, job, report_of, run

SWEEP = [WORKLOADS, "plain", "declared", "sweep"]


class Tune(CaseWithFolder):
    def tuned(self, *words: object) -> Json:
        """With no Oclgrind on the PATH, but with the linker that PoCL runs."""
        tools = self.folder / "tools"
        if not tools.exists():
            tools.mkdir()
            (tools / "ld").symlink_to(shutil.which("ld"))
        report = report_of("--tune", *words, PATH=tools)
        [tuning] = report["tuning"]
        return tuning | {"text": " ".join(report["text"].split()),
                         "layouts": [each["layout"] for each in tuning["candidates"]]}

    def structs(self, body: str, members: str = "float x; float rest[15];") -> Json:
        """A plain kernel over 2^16 structs in a program without clsoa."""
        source = self.write("my kernels/k.cl", '#include "wide.h"\n'
                            f"kernel void k(global wide* v, global uint* out) {{\nsize_t i = get_global_id(0);\n{body}\n}}")
        self.write("my kernels/wide.h", f"typedef struct {{ {members} }} wide;")
        return self.tuned(FEATURES, "structs", source)

    def cells(self, body: str) -> Json:
        source = self.write("k.cl", f"kernel void k({PARAMS}) {{\nSOA_VIEW(Cell, cells);\n"
                                    f"size_t i = get_global_id(0);\n{body}\n}}")
        return self.tuned(WORKLOADS, "file", source, "", "k")

    def test_a_sweep_is_told_to_take_columns(self) -> None:
        page = self.folder / "page.html"
        tuning = self.tuned("--html", page, *SWEEP)
        self.assertEqual((tuning["record"], tuning["best"], tuning["layouts"]),
                         ("light_t", "columns", ["declared", "columns"]))
        before, after = (each["ms"] for each in tuning["candidates"])
        self.assertAlmostEqual(tuning["speedup"], before / after, 2)
        self.assertGreater(tuning["speedup"], 1.5)
        self.assertRegex(tuning["text"], r'% of the whole run.*records.set_layout\("columns"\);')
        widths = re.findall(r'class="bar[^"]*" style="width: ([\d.]+)%', page.read_text())
        self.assertEqual([float(each) for each in widths], [100, round(100 * after / before, 1)])

    def test_after_taking_the_advice_nothing_beats_it(self) -> None:
        saved = self.folder / "saved"
        run(WORKLOADS, "plain", "columns", "sweep", CLSOA_CAPTURE=saved)
        tuning = self.tuned("--replay", saved)
        self.assertEqual((tuning["best"], tuning["speedup"], tuning["layouts"]),
                         ("columns", 1, ["columns", "declared"]))
        self.assertIn("by more than the noise", tuning["text"])

    def test_kernels_count_by_how_much_they_ran(self) -> None:
        once, often = (self.tuned(*SWEEP, *["sweep"] * more)["candidates"][0]["ms"] for more in (0, 99))
        self.assertTrue(20 < often / once < 500, (once, often))

    def test_groupings_follow_the_fields_that_a_kernel_uses(self) -> None:
        tuning = self.structs("out[i] = v[i * 4099 % 65536].a + v[i * 4099 % 65536].d;", "float a, b, c, d;")
        self.assertEqual(tuning["layouts"], ["declared", "columns", "a d"])
        self.assertEqual(tuning["notes"], [])

    def test_every_candidate_is_a_layout_that_set_layout_takes(self) -> None:
        layouts = self.tuned(WORKLOADS, "plain", "pos color", "gather")["layouts"]
        self.assertEqual(layouts[:3], ["pos color", "declared", "columns"])
        for layout in layouts[3:]:
            run(WORKLOADS, "plain", layout, "gather")

    def test_the_printed_line_works_whatever_the_host_calls_its_fields(self) -> None:
        # The test clock goes by the smallest buffer, so it favours the layout that names a field.
        tuning = self.tuned(WORKLOADS, "renamed", "declared")
        self.assertIn("packed(position)", tuning["layouts"])
        [printed] = re.findall(r'records.set_layout\("(.*?)"\);', tuning["text"])
        self.assertEqual(self.tuned(WORKLOADS, "renamed", printed)["layouts"][0], tuning["best"])

    def test_a_layout_that_changes_the_output_is_left_out(self) -> None:
        # A view has a pointer less for each field that shares a column.
        tuning = self.cells("out[i] = sizeof(cells) + SOA_FIELD(cells, owner, i);")
        self.assertEqual((tuning["best"], tuning["layouts"]), ("columns", ["columns"]))
        self.assertIn("its output differs from the original's", tuning["notes"][0])

    def test_output_that_varies_by_itself_is_no_fault_of_a_layout(self) -> None:
        # The loop makes a launch long enough for its threads to interleave on a busy machine.
        tuning = self.structs("for (int k = 0; k < 32; ++k) v[i].x = atomic_inc(out);")
        self.assertEqual(tuning["layouts"], ["declared", "columns"])

    def test_a_layout_under_which_alone_the_output_varies_is_left_out(self) -> None:
        # The tuner does not restore a const buffer that the original leaves alone, so it counts the runs.
        tuning = self.cells("if (&SOA_FIELD(cells, owner, 1) != &SOA_FIELD(cells, owner, 0) + 1)\n"
                            "out[i] = ++((global uint*)at)[i];")
        self.assertEqual((tuning["best"], tuning["layouts"]), ("columns", ["columns"]))
        [note] = tuning["notes"]
        self.assertRegex(note, '"flow normal weights owner" is left out: in kernel k, .*run to run.*race')

    def test_a_kernel_that_needs_its_structs_is_charged_for_converting(self) -> None:
        tuning = self.tuned(*SWEEP, "cast", "cast")
        self.assertEqual(tuning["best"], "declared")
        self.assertRegex(" ".join(tuning["notes"]), "cast cannot have columns: <source>:9.*converting")

    def test_a_macro_kernel_gets_its_traits(self) -> None:
        tuning = self.tuned(*job("together", "one_field", 1 << 20))
        self.assertEqual((tuning["best"], tuning["layouts"][0]), ("columns", "pos color intensity"))
        self.assertEqual(tuning["record_traits"].splitlines(), [
            "template <> struct clsoa::record_traits<Together> {", '  static constexpr auto name = "Light";',
            "  static constexpr auto options = clsoa::options();", "};"])

    def test_a_macro_record_with_arrays_and_nested_members_is_laid_out_again(self) -> None:
        tuning = self.cells("SOA_AT(cells, weights, i, 2) = SOA_FIELD(cells, flow.y, at[i]) + i;")
        self.assertEqual((tuning["layouts"], tuning["notes"]),
                         (["columns", "flow normal weights owner", "flow weights"], []))
        tuning = self.cells("cells.owner[i] = i;")
        self.assertEqual(tuning["layouts"], ["columns"])
        self.assertRegex(" ".join(tuning["notes"]), "does not compile.*SOA_FIELD")

    def test_a_capture_of_format_1_says_what_it_lacks(self) -> None:
        report = report_of("--tune", "--replay", Path(__file__).with_name("format_1.capture"))
        self.assertIn("format 1", report["tuning_notes"][0])

    def test_a_program_without_structs_is_told_so(self) -> None:
        report = report_of("--tune", FEATURES, "refused")
        self.assertEqual(report["tuning"], [])
        self.assertIn("no layout to change", report["text"])

    def test_a_device_that_is_missing_is_named(self) -> None:
        saved = self.folder / "saved"
        run(TOOL, "--capture", saved, *SWEEP)
        done = run(TOOL, "--tune", "--replay", saved, status=2, CLSOA_DEVICE="abacus")
        self.assertIn('CLSOA_DEVICE is "abacus"', done.stdout)
