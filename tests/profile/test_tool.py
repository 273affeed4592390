"""Captures, sampling, failures and the HTML page."""

import shutil
from html.parser import HTMLParser

from support import PARAMS, TOOL, WORKLOADS, CaseWithFolder, job, report_of, run


def barrier_loop(turns: int) -> str:
    """Only the simulator runs the loop, so the real launch stays quick."""
    return (f"float sum = 0;\n#ifdef __SPIR__\nfor (int k = 0; k < {turns}; ++k) {{\n"
            "sum += a[k];\nbarrier(CLK_GLOBAL_MEM_FENCE);\n}\n#endif\n")


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[tuple[str, dict[str, str | None]]] = []
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append((tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.text += data

# Of the drivers that are tested, only Oclgrind and Intel's compile for SPIR.
IF_SIMULATED = "#if defined(__SPIR__) && !defined(cl_intel_vec_len_hint)"


class Tool(CaseWithFolder):
    def workload(self, **bodies: str) -> list[object]:
        source = "".join(f"kernel void {name}({PARAMS}) {{\n{body}\n}}\n" for name, body in bodies.items())
        return [WORKLOADS, "file", self.write("kernels.cl", source), "", *bodies]

    def test_a_gate_does_not_pass_over_a_kernel_that_the_variable_could_not_capture(self) -> None:
        run(WORKLOADS, "mixed", CLSOA_CAPTURE=self.folder / "saved")
        done = run(TOOL, "--fail-under", 50, "--replay", self.folder / "saved", status=2)
        self.assertIn("kernel every_field was not analysed", done.stderr)
        self.assertIn("run it under clsoa-profile", done.stdout)
        simulated = report_of("--simulate", WORKLOADS, "mixed")["kernels"]
        self.assertTrue(next(each for each in simulated if each["name"] == "every_field")["complete"])

    def test_a_gate_does_not_pass_a_capture_that_was_cut_short(self) -> None:
        report = report_of(WORKLOADS, "full_disk")
        self.assertEqual([(each["name"], each["efficiency"]) for each in report["kernels"]], [("near", 1)])
        self.assertIn("no end", report["notes"][0])
        self.assertIn("cut short", run(TOOL, "--fail-under", 90, WORKLOADS, "full_disk", status=2).stderr)

    def test_a_gate_does_not_pass_a_kernel_that_oclgrind_gave_up_on(self) -> None:
        # The first warp ends before any work-item calls what Oclgrind lacks.
        source = self.write("k.cl", f"""
            kernel void k({PARAMS}) {{
              out[get_global_id(0)] = 1;
            {IF_SIMULATED}
              if (get_local_id(0) == 100) __builtin_trap();
            #endif
            }}""")
        [kernel] = report_of("--fail-under", 50, WORKLOADS, "file", source, "", "k", status=2)["kernels"]
        self.assertFalse(kernel["complete"])
        self.assertIn("Oclgrind found an error", kernel["notes"][0])

    def test_a_gate_that_follows_the_program_is_pointed_out(self) -> None:
        self.assertIn("checks nothing", run(TOOL, WORKLOADS, "cycle", 2, "--fail-under", 99).stderr)

    def test_a_plain_kernel_over_a_container_is_analysed_without_the_probes(self) -> None:
        for words in ((), ("--simulate",)):
            kernels = {each["name"]: each for each in report_of(*words, WORKLOADS, "alternate")["kernels"]}
            self.assertEqual(kernels["plain"]["efficiency"], 0.125)
            self.assertNotIn("clsoa_source_probe", kernels)

    def test_a_helper_with_restrict_is_analysed(self) -> None:
        source = self.write("k.cl", f"""
            void copy(global float* restrict to, global const float* restrict from, size_t i) {{
              to[i] = from[2 * i];
            }}
            kernel void k({PARAMS}) {{ copy(out, a, get_global_id(0)); }}""")
        [kernel] = report_of(WORKLOADS, "file", source, "", "k")["kernels"]
        self.assertEqual([(each["parameter"], each["efficiency"]) for each in kernel["accesses"]],
                         [("a", 0.5), ("out", 1)])

    def test_reads_of_constant_memory_are_said_not_to_count(self) -> None:
        source = self.write("k.cl", f"""
            kernel void k_table({PARAMS.replace("global const uint", "constant uint")}) {{
              out[get_global_id(0)] = at[get_local_id(0)];
            }}""")
        [kernel] = report_of(WORKLOADS, "file", source, "", "k_table")["kernels"]
        self.assertIn("constant pointers (at) are not counted", kernel["notes"][0])

    def test_long_paths_and_lines_fit_a_terminal(self) -> None:
        name = "v" * 120
        source = self.write(f"{'f' * 150}/k.cl", f"""
            kernel void {name}({PARAMS.replace("out", name)}) {{
              {name}[12 * get_global_id(0)] =\t1;  // {"é" * 100}
            }}""")
        text = report_of(WORKLOADS, "file", source, "", name)["text"]
        self.assertLessEqual(max(len(line.expandtabs()) for line in text.splitlines()), 100)
        self.assertIn("ff/k.cl:3: vvv", text)

    def test_an_unusable_tmpdir_is_named(self) -> None:
        for folder in self.folder / "absent", self.write("file", ""):
            done = run(TOOL, *job("columns", "one_field"), status=2, TMPDIR=folder)
            self.assertRegex(done.stderr, f'"{folder}".*TMPDIR')

    def test_a_source_that_oclgrind_refuses_still_has_its_time(self) -> None:
        [kernel] = report_of(*self.workload(k=f"{IF_SIMULATED}\n#error no\n#endif"))["kernels"]
        self.assertIn(f"{self.folder}/kernels.cl:3:", kernel["notes"][0])
        self.assertEqual((kernel["launches"], kernel["complete"]), (1, False))
        self.assertGreater(kernel["ms"], 0)

    def test_a_capture_carries_its_included_files(self) -> None:
        header = self.write("my sources/inner.h", "\ufeff#pragma once\r\n"
                            "float get(global const float* p) {\r\n  return p[STEP * get_global_id(0)];\r\n}\r\n")
        source = self.write("my sources/main.cl", '\ufeff#define HEADER "inner.h"\r\n#include HEADER\r\n'
                            f'#include "inner.h"\r\nkernel void k({PARAMS}) {{\r\n  out[0] = get(a);\r\n}}')
        saved = self.folder / "saved"
        run(TOOL, "--capture", saved, WORKLOADS, "file", source, "-D STEP=2 -cl-mad-enable", "k")
        shutil.rmtree(source.parent)
        accesses = report_of("--replay", saved)["kernels"][0]["accesses"]
        self.assertEqual([(each["file"], each["line"], each["source"], each["stride"]) for each in accesses],
                         [(str(header), 3, "return p[STEP * get_global_id(0)];", 2),
                          (str(source), 5, "out[0] = get(a);", None)])

    def test_a_damaged_capture_is_refused(self) -> None:
        saved = self.folder / "saved"
        run(*job("columns", "one_field", 1024), CLSOA_CAPTURE=saved)
        good = saved.read_bytes()

        def flipped(at: int) -> bytes:
            return good[:at] + bytes([good[at] ^ 2]) + good[at + 1:]

        cases = [(b"", "not a clsoa capture"), (flipped(0), "not a clsoa capture"),
                 (flipped(16), "format version 0, but"), (good + b"x", "damaged"), (good[:-1], "cut short")]
        places = [*range(20, 44), *range(44, len(good), len(good) // 40), *range(len(good) - 30, len(good))]
        cases += [(each(at), "damaged") for at in places for each in (flipped, lambda at: good[:at])]
        for content, complaint in cases:
            saved.write_bytes(content)
            self.assertIn(complaint, run(TOOL, "--replay", saved, status=2).stderr)

    def test_many_launches_are_sampled_and_all_counted(self) -> None:
        [kernel] = report_of(*job("columns", "one_field", 256, 1000))["kernels"]
        self.assertEqual(kernel["launches"], 1000)
        self.assertEqual([each["launch"] for each in kernel["samples"]], [2**k for k in range(10)])
        self.assertEqual(kernel["accesses"][0]["bytes_moved"], 1000 * 256 * 4)

    def test_each_phase_of_a_cycle_of_launches_has_its_weight(self) -> None:
        for way in ([], ["--simulate"]):
            for period in (2, 3, 7):
                [kernel] = report_of(*way, WORKLOADS, "cycle", period)["kernels"]
                strided = 120 // period
                self.assertEqual(kernel["accesses"][0]["bytes_moved"], (120 + 7 * strided) * 256 * 4)

    def test_a_gate_does_not_pass_a_kernel_that_was_cut_off_at_a_barrier(self) -> None:
        for start in "", "if (get_group_id(0) == 0) return;\n":
            words = self.workload(k=start + barrier_loop(9999) + "out[8 * get_global_id(0)] = sum;")
            report = report_of("--fail-under", 50, "--groups", 2, *words, status=2)
            [kernel] = report["kernels"]
            self.assertFalse(kernel["complete"])
            self.assertIn("later lines were not reached", kernel["notes"][0])
            self.assertIsNone(kernel["efficiency"])
            self.assertRegex(report["text"], "kernel k: not analysed")

    def test_a_gate_passes_a_long_kernel_that_one_launch_showed_in_full(self) -> None:
        words = self.workload(k=barrier_loop(100) + "out[get_global_id(0)] = sum;") + ["k"] * 7
        [kernel] = report_of("--fail-under", 50, "--groups", 1, *words)["kernels"]
        self.assertTrue(kernel["complete"])
        self.assertIn("only a part of it is counted", kernel["notes"][0])

    def test_opencl_c_3_is_replayed(self) -> None:
        source = self.write("k.cl", f"kernel void k({PARAMS}) {{ out[2 * get_global_id(0)] = 1; }}")
        [kernel] = report_of(WORKLOADS, "file", source, "-cl-std=CL3.0", "k")["kernels"]
        self.assertEqual(kernel["efficiency"], 0.5)

    def test_a_failed_program_still_has_its_report(self) -> None:
        report = report_of(WORKLOADS, "crash", status=3)
        self.assertIn("exited with status 7", report["notes"][-1])
        [kernel] = report["kernels"]
        self.assertEqual([each["global_size"] for each in kernel["samples"]], [[1], [1], [4096]])
        self.assertEqual(kernel["accesses"][0]["pattern"], "coalesced")

    def test_fail_under_names_the_access(self) -> None:
        words = self.workload(k="out[get_global_id(0)] = a[2 * get_global_id(0)] + a[0];")
        run(TOOL, "--fail-under", 50, *words)
        [complaint] = run(TOOL, "--fail-under", 51, *words, status=1).stderr.splitlines()
        self.assertIn("kernels.cl:2: kernel k: load of a is 50% efficient", complaint)
        self.assertIn("no kernel named other", run(TOOL, "--kernel", "other", *words, status=2).stderr)

    def test_a_kernel_that_cannot_be_replayed_spoils_no_other(self) -> None:
        words = self.workload(fine="out[get_global_id(0)] = 1;",
                              endless=IF_SIMULATED + "\nwhile (((volatile global float*)out)[0] != 5) {}\n#endif")
        fine, endless = report_of("--fail-under", 1, "--groups", 1, *words, status=2)["kernels"]
        self.assertEqual((fine["complete"], endless["complete"]), (True, False))
        self.assertIn("too long to simulate", endless["notes"][0])

    def test_the_page_is_self_contained_and_source_stays_text(self) -> None:
        line = 'out[get_global_id(0)] = a[12 * get_global_id(0)];  // </pre><script>"\\ &amp; \u00e9'
        page_file = self.folder / "report.html"
        report = report_of("--html", page_file, *self.workload(k=line))
        self.assertEqual(report["kernels"][0]["accesses"][0]["source"], line)
        page = Page(page_file.read_text(encoding="utf-8"))
        self.assertIn(line, page.text)
        self.assertFalse([tag for tag, attrs in page.tags if tag in ("script", "link") or "src" in attrs])
        self.assertEqual([attrs["aria-label"] for tag, attrs in page.tags if tag == "svg"],
                         ["32 lanes touch 32 sectors", "32 lanes touch 4 sectors"])
        self.assertEqual(sum(attrs.get("class") == "sector" for _, attrs in page.tags), 36)
