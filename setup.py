"""Builds the Python package, whose extension module holds its own copy of the library."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from glob import glob
from pathlib import Path

from cffi import FFI
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

HEADERS = "ctx id val set schedule ast ast_build options print range kernel optimize device picture polyloom".split()
C_SOURCE_HEADER = "cfront/include/polyloom/c_source.h"
FLAGS = ["-std=gnu11", "-D_GNU_SOURCE", "-fvisibility=hidden", "-fno-semantic-interposition"]
# The functions that the package defines for the library to call.
CALLBACKS = """
void free(void *);
extern "Python" {
    void on_warning(const char *, const char *, void *);
    loom_ast_node *on_node(loom_ast_node *, loom_ast_build *, void *);
    loom_id *on_loop(loom_ast_build *, void *);
    loom_stat on_mark(loom_id *, loom_ast_build *, void *);
    loom_ast_node *on_leaf(loom_ast_build *, void *);
    loom_printer *on_statement(loom_printer *, loom_ast_print_options *, loom_ast_node *, void *);
}
"""


def find_libclang() -> tuple[str, str] | None:
    """The folder of its headers, and the library. POLYLOOM_LIBCLANG is a prefix, or "no"."""
    given = os.environ.get("POLYLOOM_LIBCLANG")
    if given == "no":
        return None
    for prefix in [given] if given else [*sorted(glob("/usr/lib/llvm-*"))[::-1], "/usr/local", "/usr"]:
        index = Path(prefix, "include/clang-c/Index.h")
        libraries = glob(f"{prefix}/lib*/libclang-*.so.1") + glob(f"{prefix}/lib*/libclang.so")
        if libraries and index.exists() and b"getCursorUnaryOperatorKind" in index.read_bytes():
            return f"{prefix}/include", os.path.realpath(libraries[0])
    if given:
        raise SystemExit(f"POLYLOOM_LIBCLANG: {given} has no libclang 17 or later")
    return None


def write_bindings(cc: list[str], headers: list[str], path: str) -> None:
    """cffi reads the headers themselves, so that no declaration is written twice."""
    text = "".join(Path(header).read_text(encoding="utf-8") for header in headers)
    declarations = subprocess.check_output(
        [*cc, "-E", "-P", "-undef", "-x", "c", "-"], input=re.sub(r"#include <.*>", "", text), text=True
    )
    ffi = FFI()
    ffi.cdef(declarations + CALLBACKS)
    ffi.set_source("polyloom._native", "".join(f'#include "{header}"\n' for header in headers))
    ffi.emit_c_code(path)


class BuildNative(build_ext):  # type: ignore[misc]
    """Compiles the files of the library side by side, and then the bindings."""

    def build_extension(self, extension: Extension) -> None:
        cc = self.compiler.compiler_so
        headers = [f"include/polyloom/{name}.h" for name in HEADERS] + sorted(glob("python/*.h"))
        jobs = [(source, ["-Ilib"]) for source in sorted(glob("lib/**/*.c", recursive=True))]
        jobs += [(source, []) for source in sorted(glob("python/*.c"))]
        if libclang := find_libclang():
            builtin = subprocess.check_output([*cc, "-print-file-name=include"], text=True).strip()
            flags = ["-isystem", libclang[0], f'-DLIBCLANG_FILE="{libclang[1]}"', f'-DCOMPILER_HEADERS="{builtin}"']
            jobs += [(source, flags) for source in sorted(glob("cfront/*.c"))]
            headers.append(C_SOURCE_HEADER)

        def compile_one(job: tuple[str, list[str]]) -> str:
            made = self.compiler.compile([job[0]], self.build_temp, extra_preargs=[*FLAGS, "-Iinclude", *job[1]])
            return str(made[0])

        os.makedirs(self.build_temp, exist_ok=True)
        extension.sources = [os.path.join(self.build_temp, "native.c")]
        write_bindings(cc, headers, extension.sources[0])
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            extension.extra_objects = list(pool.map(compile_one, jobs))
        self.force = True
        super().build_extension(extension)


setup(
    version=re.findall(r'LOOM_VERSION_STRING "(.*)"', Path("include/polyloom/polyloom.h").read_text())[0],
    ext_modules=[
        Extension(
            "polyloom._native",
            sources=[],
            include_dirs=[".", "include"],
            libraries=["gmp", "yaml", "m", "dl"],
            extra_link_args=["-Wl,--version-script=python/exports.map"],
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildNative},
    options={"build": {"build_base": "build-python"}, "bdist_wheel": {"py_limited_api": "cp310"}},
)
