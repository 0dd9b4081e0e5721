#!/usr/bin/env python3
"""Checks that what was made with release 0.1.0 works with this build. Starts in the build folder."""

import json
import os
import re
import shutil
import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
import observe
from observe import CC, HERE, run

FROZEN = HERE / "0.1.0"
FACTS = json.loads((FROZEN / "facts.json").read_text())
INCLUDE = HERE.parents[1] / "include"
DRIVER = Path("polyloom").resolve()
LIBRARIES = Path(".libs").resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
DRIVERS = Path(os.environ.get("POLYLOOM_DRIVERS") or CACHE / "polyloom" / "drivers")
SKIPPED = 77


class InFolder(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.work = Path(folder.name)

    def assertKept(self, released, present):
        self.assertEqual(set(released.split()) - set(present), set(), "these are gone")

    def built(self, name):
        if not (LIBRARIES / name).exists():
            self.skipTest(f"{name} is not built")
        return LIBRARIES / name

    def link_as_released(self, name):
        """Flags that link to a library with the released names and soname, and no versions."""
        self.built(name)
        library = FACTS["libraries"][name]
        code = "".join(f"void {function}(void) {{}}\n" for function in library["functions"].split())
        (self.work / "released").mkdir(exist_ok=True)
        run(*CC, "-shared", "-fPIC", "-xc", "-", f"-Wl,-soname,{library['soname']}", "-o", self.work / "released" / name, text=code)
        return [f"-L{self.work}/released", f"-l:{name}"]


class Interface(InFolder):
    def test_functions_keep_their_library_and_version(self):
        for name, library in FACTS["libraries"].items():
            with self.subTest(name):
                self.assertRegex(observe.soname(self.built(name)), r"\.so\.0$")
                versions = observe.exports(LIBRARIES / library["soname"])
                self.assertKept(library["functions"], versions)
                if name == "libpolyloom-isl.so":
                    self.assertEqual(set(versions.values()), {""})
                    continue
                first = {function for function, version in versions.items() if version == "POLYLOOM_0.1"}
                self.assertEqual(first, set(library["functions"].split()))
                self.assertNotIn("", versions.values())

    @unittest.skipUnless(shutil.which("abidiff"), "abidiff is missing")
    def test_prototypes_layouts_and_enumerators(self):
        """A variable for each function and type shows libabigail what clients see, and no more."""
        headers = sorted(FROZEN.glob("include/polyloom/*.h"))
        types = re.findall(r"\b((?:struct|enum) loom_\w+) \{", "".join(file.read_text() for file in headers))
        functions = [name for library in FACTS["libraries"].values() for name in library["functions"].split() if name.startswith("loom_")]
        code = "".join(f"#include <polyloom/{file.name}>\n" for file in headers)
        code += "".join(f"{type} {type.replace(' ', '_')};\n" for type in types)
        code += "".join(f"__typeof__({name}) *function_{name};\n" for name in functions)
        (self.work / "probe.c").write_text(code)
        for name, folder in [("released.so", FROZEN / "include"), ("present.so", INCLUDE)]:
            run(*CC, "-g", "-shared", "-fPIC", f"-I{folder}", self.work / "probe.c", "-o", self.work / name)
        run("abidiff", "--fail-no-debug-info", "--no-default-suppression", self.work / "released.so", self.work / "present.so")

    def test_flags(self):
        self.assertKept(FACTS["flags"], observe.flags(DRIVER))

    def test_version_macros(self):
        version = re.search(r"^Version: (.*)", Path("polyloom.pc").read_text(), re.M)[1]
        code = """#include <polyloom/polyloom.h>
#include <stdio.h>
int main(void) { printf("%d.%d.%d %s", LOOM_VERSION_MAJOR, LOOM_VERSION_MINOR, LOOM_VERSION_PATCH, LOOM_VERSION_STRING); }"""
        self.assertEqual(observe.compile_and_run(self.work, code, f"-I{INCLUDE}"), f"{version} {version}")
        self.assertEqual(run(DRIVER, "--version").split()[-1], version)


class Examples(InFolder):
    def check(self, include, link):
        """The release's own test of its examples takes the package that pkg-config describes."""
        (self.work / "pkgconfig").mkdir()
        (self.work / "pkgconfig/polyloom.pc").write_text(f"Name: polyloom\nDescription:\nVersion: 0\nCflags: -I{include}\nLibs: {' '.join(link)}\n")
        (self.work / "libpolyloom.so").symlink_to(self.built("libpolyloom.so"))
        environment = {"libdir": str(self.work), "bindir": str(DRIVER.parent), "LD_LIBRARY_PATH": str(LIBRARIES), "CC": " ".join(CC), "CFLAGS": ""}
        run("sh", FROZEN / "test/examples.sh", env=environment)

    def test_as_built_then(self):
        self.check(FROZEN / "include", self.link_as_released("libpolyloom.so"))

    def test_built_again(self):
        self.check(INCLUDE, [f"-L{LIBRARIES}", "-lpolyloom"])


class StoredFiles(InFolder):
    def test_schedules_run_the_same_instances(self):
        for name, schedule in FACTS["schedules"].items():
            with self.subTest(name):
                trace = observe.trace(DRIVER, self.work, FROZEN / "schedules" / name, schedule["parameters"].split())
                self.assertEqual(trace, schedule["trace"])

    def test_kernel_files(self):
        for target in ["c", "openmp", "openmp-target", "openacc"]:
            with self.subTest(target):
                run(DRIVER, f"--target={target}", *FROZEN.glob("kernels/*"))
                code = run(DRIVER, f"--target={target}", FROZEN / "kernels/kernel.yaml")
                self.assertEqual(observe.compile_and_run(self.work, code, HERE / "call.c"), FACTS["kernel"])

    def test_json_keeps_its_keys(self):
        present = observe.json_keys(DRIVER, self.work, FROZEN)
        for name, keys in FACTS["keys"].items():
            with self.subTest(name):
                self.assertKept(keys, present[name])


class HostCode(InFolder):
    def check(self, api, variable, pattern):
        device = next(DRIVERS.glob(pattern), None)
        if not device:
            self.skipTest(f"there is no driver for {api}")
        link = self.link_as_released(f"libpolyloom-{api}.so")
        environment = {variable: str(device), "LD_LIBRARY_PATH": str(LIBRARIES), "XDG_CACHE_HOME": str(self.work)}
        for include in [FROZEN / "include", INCLUDE]:
            code = (FROZEN / f"host/{api}.c").read_text()
            self.assertEqual(observe.compile_and_run(self.work, code, HERE / "call.c", f"-I{include}", *link, env=environment), FACTS["kernel"])

    def test_vulkan(self):
        self.check("vulkan", "VK_ICD_FILENAMES", "mesa-lavapipe/share/vulkan/icd.d/lvp*.json")

    def test_opencl(self):
        self.check("opencl", "OCL_ICD_VENDORS", "pocl-cpu/etc/OpenCL/vendors")


if __name__ == "__main__":
    if not (LIBRARIES / "libpolyloom.so").exists():
        print("skipped: the shared libraries are not built")
        sys.exit(SKIPPED)
    unittest.main(verbosity=2)
