#!/usr/bin/env python3
"""Times each benchmark kernel from its file to a SPIR-V module, beside glslangValidator.

The equivalent shaders are the module's entry points as spirv-cross writes them in GLSL.
glslangValidator takes one at a time. Times are the best CPU times of whole processes.
"""

import argparse
import json
import resource
import statistics
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

sys.dont_write_bytecode = True
from kernel_suite import HERE, run


def milliseconds(command: Sequence[str | Path], rounds: int) -> float:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (usage.ru_utime + usage.ru_stime)

    times = []
    for _ in range(rounds):
        before = spent()
        run(command)
        times.append(spent() - before)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", type=Path, help="the program polyloom")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    ratios = []
    print(f"{'kernel':16}{'polyloom':>11}{'shaders':>9}{'glslang':>12}{'ratio':>7}{'slowest alone':>15}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        module, shader = Path(folder, "module.spv"), Path(folder, "shader.comp")
        for kernel in sorted((HERE / "kernels").glob("*.yaml")):
            command = [options.driver.resolve(), "--target=vulkan", f"--spirv-module={module}", kernel]
            own = milliseconds(command, options.rounds)
            theirs = []
            for entry in json.loads(run(command))["entry_points"]:
                run(["spirv-cross", "-V", "--entry", entry["name"], "--remove-unused-variables", "--output", shader, module])
                theirs.append(milliseconds(["glslangValidator", "-V", shader, "-o", Path(folder, "shader.spv")], options.rounds))
            ratios.append((sum(theirs) / own, max(theirs) / own))
            print(
                f"{kernel.stem:16}{own:8.1f} ms{len(theirs):9}{sum(theirs):9.1f} ms{ratios[-1][0]:7.1f}"
                f"{max(theirs):12.1f} ms{ratios[-1][1]:7.1f}"
            )
    every, slowest = map(statistics.geometric_mean, zip(*ratios))
    print(f"{'geometric mean':16}{every:39.1f}{slowest:22.1f}")


if __name__ == "__main__":
    main()
