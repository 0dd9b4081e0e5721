"""The stand-ins for a GPU. Each builds and runs what the driver writes for its target."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent / "kernel"), str(HERE.parent / "spirv")]
from kernel_run import DRIVER, run
from spirv_run import DRIVERS, LAVAPIPE, LIBRARIES, POCL, Lavapipe

NVPTX = DRIVERS / "nvptx/usr"
NVCC = DRIVERS / "cuda-nvcc-impl/bin/nvcc"
ON_CPU = HERE / "on_cpu/nvcc"
C_FLAGS = ["-std=gnu11", "-O0", "-ffp-contract=off", f"-I{HERE.parents[1]}/include"]


def runtime(api):
    return [f"-L{LIBRARIES}", f"-Wl,-rpath,{LIBRARIES},--no-as-needed", f"-lpolyloom-{api}", f"-DERROR=loom_{api}_error"]


def is_built(api):
    return (LIBRARIES / f"libpolyloom-{api}.so").exists()


@dataclass
class Device:
    target: str
    is_there: bool
    flags: list  # for the C compiler
    environment: dict = field(default_factory=dict)
    launcher: list = field(default_factory=list)
    compiler: str = "gcc"

    def build(self, source, *flags):
        """Translates a C file with regions, and returns the program."""
        output = source.with_name("translated.c")
        run([DRIVER, f"--target={self.target}", *flags, source, "-o", output])
        extra = []
        if self.target == "cuda":
            extra = [output.with_suffix(".o"), "-lstdc++", "-pthread"]
            run([ON_CPU, "-O0", "-c", output.with_suffix(".cu"), "-o", extra[0]])
        run([self.compiler, *C_FLAGS, output, *self.flags, *extra, "-lm", "-o", source.with_name("translated")])
        return source.with_name("translated")

    def execute(self, program, *arguments, text="", **changes):
        """Any message, such as one of Oclgrind or of the validation layers, is an error."""
        environment = {**os.environ, **self.environment, "XDG_CACHE_HOME": str(program.parent), **changes}
        done = subprocess.run([*self.launcher, program, *arguments], input=text, text=True, capture_output=True, env=environment, cwd=program.parent)
        if done.returncode or done.stderr:
            raise AssertionError(f"status {done.returncode}\n{done.stderr[:3000]}\n{done.stdout[-1000:]}")
        return done.stdout


POCL_ENVIRONMENT = {"OCL_ICD_VENDORS": str(POCL), "POCL_WORK_GROUP_SPECIALIZATION": "0"}
DEVICES = {
    "cuda": Device("cuda", bool(shutil.which("g++")), ["-DERROR=loom_cuda_error"]),
    "lavapipe": Device("vulkan", bool(LAVAPIPE) and is_built("vulkan"), runtime("vulkan"), Lavapipe.environment),
    "pocl": Device("opencl", POCL.exists() and is_built("opencl"), runtime("opencl"), {**POCL_ENVIRONMENT, "POLYLOOM_OPENCL": "spirv"}),
    "pocl-c": Device("opencl", POCL.exists() and is_built("opencl"), runtime("opencl"), {**POCL_ENVIRONMENT, "POLYLOOM_OPENCL": "c"}),
    # It has OpenCL 1.2 and takes no SPIR-V, so it gets OpenCL C.
    "oclgrind": Device("opencl", bool(shutil.which("oclgrind")) and is_built("opencl"), runtime("opencl"), launcher=["oclgrind", "--data-races", "--check-api"]),
    "openmp": Device(
        "openmp-target",
        bool(shutil.which("clang")),
        ["-fopenmp", f"-fopenmp-targets={os.uname().machine}-pc-linux-gnu"],
        {"OMP_TARGET_OFFLOAD": "MANDATORY", "OMP_NUM_THREADS": "2", "OMP_WAIT_POLICY": "passive"},
        compiler="clang",
    ),
    "openacc": Device("openacc", True, ["-fopenacc", "-foffload=disable"]),
}
