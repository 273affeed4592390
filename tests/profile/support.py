"""Runs the programs that CTest names in the environment."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

TOOL = os.environ["TOOL"]
WORKLOADS = os.environ["WORKLOADS"]
PLAIN_OPENCL = os.environ["PLAIN_OPENCL"]
LOADED_OPENCL = os.environ["LOADED_OPENCL"]
FEATURES = os.environ["FEATURES"]

# An empty PATH hides Oclgrind from the tool. These words give it back to the program.
WITH_PATH = [shutil.which("env"), f"PATH={os.environ['PATH']}"]

Json = dict[str, Any]
Result = subprocess.CompletedProcess[str]

PARAMS = "global const float* a, global float* out, global const uint* at, SOA_PARAMS(Cell, cells)"


def run(*words: object, status: int = 0, **variables: object) -> Result:
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run([str(word) for word in words], env=environment, capture_output=True,
                          text=True, timeout=120)
    assert done.returncode == status, f"{words}: status {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def report_of(*words: object, status: int = 0, **variables: object) -> Json:
    """The JSON report, with what was printed under "text"."""
    with tempfile.NamedTemporaryFile() as file:
        done = run(TOOL, "--json", file.name, *words, status=status, **variables)
        return json.load(file) | {"text": done.stdout}


def job(layout: str, kernel: str, records: int = 65536, launches: int = 1) -> list[object]:
    return [WORKLOADS, "layout", layout, kernel, records, launches]


class CaseWithFolder(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory(prefix="clsoa profile ")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name).resolve()

    def write(self, name: str, text: str) -> Path:
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path
