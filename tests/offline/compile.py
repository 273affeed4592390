"""Compiles saved programs to machine code for an AMD and an Intel GPU, with no such device.

Usage: compile.py FOLDER. The first line of each .cl file there is a comment with its options.
"""

import ctypes
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

AMD_DEVICE = b"amdgcn-amd-amdhsa--gfx1030"
INTEL_DEVICE = "skl"  # Later ones have no doubles.

# These are the enumerators of amd_comgr.h.
SOURCE, LOG = 1, 5
OPENCL_1_2 = 1
ADD_HEADERS, COMPILE, ADD_LIBRARIES, LINK, GENERATE_CODE, LINK_EXECUTABLE = 1, 2, 3, 4, 6, 9


def amd_errors(path: Path, options: str) -> str:
    """Takes the steps that AMD's driver does. The objects end with the process."""
    library = ctypes.CDLL("libamd_comgr.so.2")

    def call(name: str, *arguments: object) -> int:
        return getattr(library, f"amd_comgr_{name}")(*arguments)

    def new(name: str, *arguments: object) -> ctypes.c_uint64:
        result = ctypes.c_uint64()
        call(name, *arguments, ctypes.byref(result))
        return result

    text = path.read_bytes()
    source, inputs, action = new("create_data", SOURCE), new("create_data_set"), new("create_action_info")
    call("set_data", source, ctypes.c_size_t(len(text)), text)
    call("set_data_name", source, b"program.cl")
    call("data_set_add", inputs, source)
    call("action_info_set_language", action, OPENCL_1_2)
    call("action_info_set_isa_name", action, AMD_DEVICE)
    call("action_info_set_logging", action, True)
    for step in (ADD_HEADERS, COMPILE, ADD_LIBRARIES, LINK, GENERATE_CODE, LINK_EXECUTABLE):
        words = {COMPILE: ["-O3", *options.split()], GENERATE_CODE: ["-O3"]}.get(step, [])
        listed = (ctypes.c_char_p * len(words))(*map(str.encode, words))
        call("action_info_set_option_list", action, listed, ctypes.c_size_t(len(words)))
        outputs = new("create_data_set")
        if call("do_action", step, action, inputs, outputs) != 0:
            log = new("action_data_get_data", outputs, LOG, ctypes.c_size_t(0))
            message = ctypes.create_string_buffer(1 << 16)
            size = ctypes.c_size_t()
            call("get_data", log, ctypes.byref(size), None)
            size.value = min(size.value, len(message) - 1)
            call("get_data", log, ctypes.byref(size), message)
            return f"step {step} failed\n{message.value.decode(errors='replace')}"
        inputs = outputs
    return ""


def intel_errors(path: Path, options: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(["ocloc", "compile", "-file", path, "-device", INTEL_DEVICE, "-options", options],
                              cwd=folder, capture_output=True, text=True, errors="replace")
    return f"status {done.returncode}\n{done.stdout}{done.stderr}" if done.returncode else ""


def report_on(path: Path) -> str:
    options = path.read_text(errors="replace").partition("\n")[0].removeprefix("//").strip()
    errors = {"AMD": amd_errors(path, options), "Intel": intel_errors(path, options)}
    return "".join(f"== {path} for {vendor}: {text}\n" for vendor, text in errors.items() if text)


def main() -> int:
    saved = sorted(Path(sys.argv[1]).resolve().glob("*.cl"))
    # The tests have removed the files that they included.
    whole = [each for each in saved if not re.search(rb"#\s*include", each.read_bytes())]
    failures = 0
    with ProcessPoolExecutor() as pool:
        for report in pool.map(report_on, whole):
            print(report, end="", flush=True)
            failures += bool(report)
    print(f"{len(whole) - failures} of {len(whole)} programs compiled for both GPUs. "
          f"{len(saved) - len(whole)} more include files, and were not tried.")
    return 1 if failures or not whole else 0


if __name__ == "__main__":
    sys.exit(main())
