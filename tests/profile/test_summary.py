"""CLSOA_PROFILE, CLSOA_TRACE, and what the tool does without Oclgrind."""

import json
import shutil

from support import PLAIN_OPENCL, TOOL, WITH_PATH, WORKLOADS, CaseWithFolder, job, run


def figures(*words: str, **variables: object) -> dict[str, list[list[str]]]:
    """What the workload read from clsoa::profile()."""
    rows: dict[str, list[list[str]]] = {"kernel": [], "transfer": [], "waste": [], "counts": []}
    for line in run(WORKLOADS, *words, **({"CLSOA_PROFILE": 1} | variables)).stdout.splitlines():
        kind, *cells = line.split("|")
        rows[kind].append(cells)
    return rows


class Summary(CaseWithFolder):
    def only_waste(self, habit: str) -> str:
        [[waste]] = figures("habit", habit)["waste"]
        return waste

    def test_off_it_is_silent_and_empty(self) -> None:
        done = run(WORKLOADS, "habit", "non_const", CLSOA_PROFILE=0)
        self.assertEqual(done.stderr, "")
        self.assertEqual(len(done.stdout.splitlines()), 1)

    def test_it_prints_at_exit(self) -> None:
        text = run(WORKLOADS, "habit", "non_const", CLSOA_PROFILE=1).stderr
        self.assertRegex(text, r"every_field +3 +[\d.]+ +[\d.]+ +442 kB")
        self.assertRegex(text, r"v \(Light\) +up +new records +1 +147 kB +[\d.]+ +[\d.]+ .B/s")
        self.assertIn("changed nothing", " ".join(text.split()))

    def test_conversions_are_counted_and_repeated_ones_are_waste(self) -> None:
        text = " ".join(run(WORKLOADS, "alternate", CLSOA_PROFILE=1).stderr.split())
        self.assertRegex(text, r"v \(Light\) declared columns 3 344 kB")
        self.assertIn('was converted from "declared" to "columns" 3 times', text)

    def test_figures_agree_with_the_containers_own_counts(self) -> None:
        for path in ("shared", "discrete"):
            rows = figures("habit", "thrifty", CLSOA_TRANSFER=path)
            [kernel] = [row for row in rows["kernel"] if row[0] == "every_field"]
            self.assertEqual(kernel[1:3], ["3", str(3 * 4096 * 36)])
            self.assertGreater(float(kernel[3]), 0)
            self.assertEqual([row[:4] for row in rows["transfer"]],
                             [["v", "up", "new records", "1"], ["v", "up", "set()", "2"],
                              ["v", "down", "access after a launch", "3"]])
            moved = [sum(int(row[4]) for row in rows["transfer"] if row[1] == way)
                     for way in ("up", "down")]
            self.assertEqual(moved, [int(each) for each in rows["counts"][0]])
            self.assertEqual(rows["waste"], [])

    def test_non_const_access_is_waste_only_if_it_changes_nothing(self) -> None:
        self.assertRegex(self.only_waste("non_const"), "non-const access caused 2 uploads.*nothing")
        self.assertEqual(figures("habit", "rewrite")["waste"], [])

    def test_emplace_back_between_launches_is_given_its_remedy(self) -> None:
        self.assertRegex(self.only_waste("emplace"), r"emplace_back.*caused 2 uploads.*push_back\(\)")

    def test_a_writable_binding_that_should_be_const(self) -> None:
        self.assertRegex(self.only_waste("writable"), '"only_reads" may write "v".*SOA_CONST_PARAMS')
        self.assertEqual(self.only_waste("writable_filled"), self.only_waste("writable"))
        self.assertIn('"only_reads" may write', self.only_waste("writable_refilled"))
        self.assertIn("pos, color came back unchanged", self.only_waste("one_field"))

    def test_a_kernel_that_wrote_only_at_first_is_not_told_to_be_const(self) -> None:
        self.assertEqual(figures("settles")["waste"], [])

    def test_work_groups_smaller_than_a_warp(self) -> None:
        self.assertRegex(self.only_waste("narrow"), "smaller than a warp .* 3 launches: 8 work-items")

    def test_an_adopted_queue_is_timed_without_blocking_or_reordering(self) -> None:
        [kernel] = figures("adopted", CLSOA_CAPTURE=self.folder / "capture")["kernel"]
        self.assertEqual(kernel[:2], ["one_field", "21"])
        self.assertGreater(float(kernel[3]), 0)

    def test_the_trace_has_every_launch_and_transfer_in_order(self) -> None:
        trace = self.folder / "trace.json"
        self.assertEqual(run(WORKLOADS, "habit", "non_const", CLSOA_TRACE=trace).stderr, "")
        events = [each for each in json.loads(trace.read_text())["traceEvents"]
                  if each.get("cat") in ("upload", "kernel", "download")]
        events.sort(key=lambda each: each["ts"] + each["dur"])
        self.assertEqual([each["cat"] for each in events], ["upload", "kernel", "download"] * 3)

    def test_a_file_that_cannot_be_written_is_named(self) -> None:
        done = run(*job("columns", "one_field"), status=1, CLSOA_TRACE=self.folder / "no/trace")
        self.assertRegex(done.stderr, "cannot write .*no/trace.*No such file")


class WithoutOclgrind(CaseWithFolder):
    def test_the_tool_says_what_is_missing_and_still_captures(self) -> None:
        (self.folder / "bin").mkdir()
        alone = shutil.copy(TOOL, self.folder / "bin")
        for done in (run(alone, WORKLOADS, status=2), run(TOOL, WORKLOADS, status=2, PATH="")):
            self.assertRegex(done.stderr, "apt install oclgrind.*--capture")
        done = run(alone, "--capture", self.folder / "saved", *job("columns", "one_field"))
        self.assertIn("saved 1 launch", done.stderr)

    def test_times_need_no_oclgrind(self) -> None:
        done = run(TOOL, *WITH_PATH, PLAIN_OPENCL, status=2, PATH="")
        self.assertRegex(done.stdout, r"dim +3 +[\d.]+ +[\d.]+ +[\d.]+%")

    def test_a_failed_run_keeps_the_earlier_capture(self) -> None:
        earlier = self.write("saved", "earlier")
        run(TOOL, "--capture", earlier, WORKLOADS, "crash", status=3)
        self.assertEqual([each.read_text() for each in self.folder.iterdir()], ["earlier"])

    def test_bad_commands_are_refused_before_anything_runs(self) -> None:
        same = self.folder / "same"
        for words, complaint in [
            ([], "name either a program"),
            (["--colour", WORKLOADS], "no option --colour"),
            (["--json"], "--json needs a value"),
            (["--warp", "0", WORKLOADS], "from 1 to 256"),
            (["--warp", "+8", WORKLOADS], "from 1 to 256"),
            (["--warp", " 8", WORKLOADS], "from 1 to 256"),
            (["--warp", str(8 - 2**64), WORKLOADS], "from 1 to 256"),
            (["--sector=48", WORKLOADS], "power of two"),
            (["--fail-under", "nan", WORKLOADS], "from 0 to 100"),
            (["--html", self.folder / "no/page", WORKLOADS], "No such file"),
            (["--json", same, "--replay", same], "names it twice"),
            (["--tune", "--simulate", WORKLOADS], "does not go with --simulate"),
            ([self.folder / "absent"], "no such program"),
        ]:
            self.assertIn(complaint, run(TOOL, *words, status=2).stderr)
