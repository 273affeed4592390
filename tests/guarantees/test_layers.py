"""Checks that each layer uses only those below it, in its includes and in its symbols."""

import os
import re
import subprocess
import unittest
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2] / "src"

# Each may use those before it. The last three use none of each other, but for mpi and algorithm.
LAYERS = ["system", "schema", "layout", "source", "codegen", "translate", "coherence", "runtime",
          "transfer", "storage", "launch", "algorithm", "mpi", "profile"]
WITHOUT_OPENCL = LAYERS[:LAYERS.index("runtime")]


def may_use(user, used):
    if user == "profile" and used in ("algorithm", "mpi"):
        return False
    return LAYERS.index(used) <= LAYERS.index(user)


def layer_of(object_file):
    """Objects lie in a folder for their layer, or are its one unit."""
    found = re.findall(rf"(?:/|unity_)({'|'.join(LAYERS)})(?:/|_cxx)", object_file.rsplit(".dir", 1)[1])
    return found[-1]


def symbols(object_file, kinds):
    listed = subprocess.run([os.environ["CLSOA_NM"], "--portability", object_file], check=True,
                            capture_output=True, text=True).stdout
    return {line.split()[0] for line in listed.splitlines() if line.split()[1] in kinds}


class Layers(unittest.TestCase):
    def test_includes_follow_the_layers(self):
        for path in SOURCE.glob("*/*.?pp"):
            text = path.read_text()
            with self.subTest(file=str(path.relative_to(SOURCE))):
                self.assertNotIn("opencl.hpp>", text)
                for used in re.findall(r'^#include "(?!kernels/)(\w+)/', text, re.M):
                    self.assertTrue(may_use(path.parent.name, used), used)

    def test_the_shared_library_exports_what_the_headers_declare(self):
        exported = re.findall(r"\w+", (SOURCE.parent / "cmake/exports.cmake").read_text())
        declaration = r"^(?!using|static_assert)[A-Za-z\[][^\n({=]*?(\w+)\((?:[^;{}]|\{\})*\)(?: noexcept)?;$"
        declared = set()
        for path in (SOURCE.parent / "include").rglob("*.hpp"):
            if path.name != "mpi_core.hpp":
                text = re.sub(r"^template <.*\n.*", "", path.read_text(), flags=re.M)
                declared.update(re.findall(declaration, text, re.M))
        self.assertIn("build_source", declared)
        self.assertEqual(declared - set(exported), {"accept_anything"})  # That one is never called.

    def test_symbols_follow_the_layers(self):
        objects = os.environ["CLSOA_OBJECTS"].split("|")
        homes = {name: layer_of(each) for each in objects for name in symbols(each, "TDBR")}
        self.assertLessEqual({"schema", "runtime", "profile"}, set(homes.values()))
        for each in objects:
            user = layer_of(each)
            for name in symbols(each, "U"):
                with self.subTest(layer=user, symbol=name):
                    self.assertTrue(may_use(user, homes.get(name, user)), homes.get(name))
                    self.assertFalse(user in WITHOUT_OPENCL and re.match("cl[A-Z]", name))
