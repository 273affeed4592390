"""Capturing any program at the OpenCL API."""

import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from support import (FEATURES, LOADED_OPENCL, PLAIN_OPENCL, TOOL, WORKLOADS, CaseWithFolder, Json, job,
                     report_of, run)


def accesses(report: Json) -> list[tuple[str, str, float]]:
    return [(each["parameter"], each["field"], each["efficiency"])
            for kernel in report["kernels"] for each in kernel["accesses"]]


class Capture(CaseWithFolder):
    def feature(self, name: str) -> Json:
        report = report_of(FEATURES, name)
        self.assertTrue(report["text"].startswith(run(FEATURES, name).stdout))
        [kernel] = report["kernels"]
        self.assertGreater(kernel["ms"], 0)
        return kernel | {"transfers": {each["kind"]: each["bytes"] for each in report["transfers"]}}

    def test_linked_or_loaded_with_layers_or_without(self) -> None:
        for program in PLAIN_OPENCL, LOADED_OPENCL:
            for without in "OPENCL_LAYERS", "LD_PRELOAD", "NOTHING":
                with self.subTest(program=program, without=without):
                    report = report_of("env", "-u", without, program)
                    [kernel] = report["kernels"]
                    self.assertEqual((kernel["name"], kernel["launches"]), ("dim", 3))
                    self.assertTrue(0 < kernel["ms"] < report["run_ms"])
                    self.assertNotIn("Oclgrind", report["devices"])
                    self.assertEqual(accesses(report), [("lights", "intensity", 0.125)] * 2)
                    self.assertEqual({(each["kind"], each["count"], each["bytes"]) for each in report["transfers"]},
                                     {("create from host memory", 1, 4096 * 48), ("read", 1, 4096 * 48)})

    def test_the_tool_works_from_a_folder_with_a_space(self) -> None:
        built = Path(TOOL).parents[1]
        parts = next(built.glob("lib*/**/clsoa-layer.so")).parent
        shutil.copytree(parts, self.folder / parts.relative_to(built))
        shutil.copytree(built / "bin", self.folder / "bin")
        done = run(self.folder / "bin/clsoa-profile", "env", "-u", "OPENCL_LAYERS", PLAIN_OPENCL)
        self.assertIn("kernel dim: uses 12.5%", done.stdout)

    def test_images_and_binaries_get_their_times_and_a_note(self) -> None:
        painted = self.feature("image")
        self.assertIn("images", painted["notes"][0])
        self.assertEqual(painted["transfers"]["read image"], 16 * 16 * 4)
        loaded = self.feature("binary")
        self.assertIn("from a binary", loaded["notes"][0])
        self.assertEqual((loaded["launches"], loaded["complete"]), (1, False))
        run(TOOL, "--fail-under", 1, FEATURES, "binary", status=2)

    def test_a_sub_buffer_and_an_offset_are_replayed(self) -> None:
        # The offset moves each warp's 256 bytes by 8, into a ninth sector.
        kernel = self.feature("part")
        self.assertEqual((kernel["complete"], kernel["efficiency"]), (True, round(4 / 9, 6)))

    def test_queues_keep_their_order_and_their_properties(self) -> None:
        kernel = self.feature("queues")
        self.assertEqual((kernel["launches"], len(kernel["samples"])), (2, 2))

    def test_a_launch_that_the_driver_refuses_does_not_count(self) -> None:
        kernel = self.feature("refused")
        self.assertEqual((kernel["launches"], kernel["complete"]), (1, True))

    def test_a_kernel_that_the_program_enqueues_is_reported_as_if_launched(self) -> None:
        own, launched = (report_of("--kernel", "every_field", *words)
                         for words in ([WORKLOADS, "mixed"], job("columns", "every_field", 256)))
        self.assertEqual(accesses(own), accesses(launched))
        self.assertEqual(own["advice"], launched["advice"])
        self.assertEqual(own["advice"][0]["actions"], ["pack"])

    def test_a_translated_kernel_names_the_fields_of_its_own_struct(self) -> None:
        saved = self.folder / "saved"
        run(WORKLOADS, "plain", "columns", "sweep", CLSOA_CAPTURE=saved)
        for report in report_of(WORKLOADS, "plain", "columns", "sweep"), report_of("--replay", saved):
            self.assertEqual(accesses(report), [("v", "intensity", 1)] * 2)
            self.assertEqual([each["record"] for each in report["advice"]], ["light_t"])
            self.assertGreater(report["kernels"][0]["ms"], 0)

    def test_a_translated_copy_of_a_record_is_listed_on_the_users_line(self) -> None:
        [kernel] = report_of(WORKLOADS, "plain", "columns", "gather")["kernels"]
        self.assertEqual({(each["line"], each["source"]) for each in kernel["accesses"]},
                         {(5, "const light_t l = v[at[get_global_id(0)]];")})

    def test_a_stopped_program_has_a_report_and_leaves_no_file(self) -> None:
        temporary = self.folder / "tmp"
        temporary.mkdir()
        saved, page = self.folder / "saved", self.folder / "json"
        for stop, words in [(signal.SIGINT, ["--json", page]), (signal.SIGTERM, ["--capture", saved])]:
            with subprocess.Popen([TOOL, *words, FEATURES, "endless"], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                                  env=os.environ | {"TMPDIR": str(temporary)}) as tool:
                self.assertEqual(tool.stdout.readline(), "running\n")
                tool.send_signal(stop)
                tool.communicate(timeout=50)
            self.assertEqual(tool.returncode, 0)
        for report in json.loads(page.read_text()), report_of("--replay", saved):
            self.assertGreaterEqual(report["kernels"][0]["launches"], 10)
            self.assertEqual(report["kernels"][0]["efficiency"], 0.5)
        self.assertEqual(sorted(self.folder.rglob("*")), [page, saved, temporary])

    def test_a_program_that_reuses_the_captures_descriptor_keeps_its_file_to_itself(self) -> None:
        own = self.folder / "own"
        for way in [], ["--simulate"]:
            with self.subTest(way=way):
                report = report_of(*way, FEATURES, "detach", own)
                self.assertEqual(own.read_bytes(), b"the program's own\n")
                self.assertEqual((report["kernels"][0]["launches"], report["notes"]), (2, []))

    def test_each_process_gets_its_own_capture(self) -> None:
        run(TOOL, "--capture", self.folder / "run-%p", "sh", "-c", '"$0" && "$0"', PLAIN_OPENCL)
        files = list(self.folder.iterdir())
        self.assertEqual([each.name.removeprefix("run-").isdigit() for each in files], [True, True])
        self.assertEqual(report_of("--replay", files[0], "--replay", files[1])["kernels"][0]["launches"], 6)

    def test_a_capture_of_format_1_opens_whole(self) -> None:
        report = report_of("--replay", Path(__file__).with_name("format_1.capture"))
        self.assertEqual([(each["name"], each["launches"]) for each in report["kernels"]], [("every_field", 3)])
        self.assertEqual({field for _, field, _ in accesses(report)}, {"pos", "color", "intensity"})
        self.assertIn("clsoa::packed(&Light::pos, &Light::color)", report["advice"][0]["record_traits"])
