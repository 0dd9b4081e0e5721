"""Links several versions of kernels into one program, which compares and times them."""

import os
import re
import shlex
import subprocess
import textwrap
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
# Without contraction, every order that keeps the dependences gives the same bits.
BASE_FLAGS = ["-std=gnu11", "-ffp-contract=off", "-fopenmp"]


@dataclass(frozen=True)
class Argument:
    type: str
    name: str
    extents: list[str]  # empty for a scalar

    @property
    def is_size(self) -> bool:
        return not self.extents and self.type in ("int", "long")


@dataclass(frozen=True)
class Kernel:
    """A kernel file in block YAML, with its prototype on one line."""

    text: str

    def section(self, key: str) -> str:
        return textwrap.dedent(re.findall(rf"^{key}:(.*\n(?:[ \n].*\n)*)", self.text, re.M)[0]).strip()

    @property
    def name(self) -> str:
        return self.section("function").split("(")[0].split()[-1]

    @property
    def arguments(self) -> list[Argument]:
        found = re.findall(r"\b(int|long|float|double) (\w+)((?:\[[^\]]*\])*)", self.section("function"))
        return [Argument(type, name, re.findall(r"\[(.*?)\]", extents)) for type, name, extents in found]

    def translate(self, driver: Path, *flags: str) -> str:
        return run([driver, *flags], self.text)


def run(command: Sequence[str | Path], text: str = "", **environment: str) -> str:
    done = subprocess.run(command, input=text, text=True, capture_output=True, env={**os.environ, **environment})
    if done.returncode:
        raise RuntimeError(f"{shlex.join(map(str, command))} failed:\n{done.stderr}")
    return done.stdout


def own_kernels() -> list[tuple[Kernel, str]]:
    """Each with its plain C."""
    paths = sorted((HERE / "kernels").glob("*.yaml"))
    return [(Kernel(path.read_text()), path.with_suffix(".c").read_text()) for path in paths]


def glue(kernel: Kernel, n_variants: int) -> str:
    name, arguments = kernel.name, kernel.arguments
    sizes = [argument for argument in arguments if argument.is_size]
    arrays = [argument for argument in arguments if argument.extents]
    variants = [f"{name}_{variant}" for variant in range(n_variants)]
    values = [
        f"({a.type})loom_sizes[{sizes.index(a)}]" if a.is_size else f"loom_arrays[{arrays.index(a)}]" if a.extents else f"{k}.25"
        for k, a in enumerate(arguments)
    ]
    shapes = [f"(struct shape){{ELEMENT_{a.type}, {len(a.extents)}, {{{', '.join(a.extents)}}}}}" for a in arrays]
    return "\n".join(
        [
            f"typedef {kernel.section('function').replace(name, f'{name}_type', 1)};",
            f"{name}_type {', '.join(variants)};",
            f"static void {name}_describe(const long *loom_sizes, struct shape *loom_shapes) {{",
            *(f"  const long {size.name} = loom_sizes[{k}]; (void){size.name};" for k, size in enumerate(sizes)),
            *(f"  loom_shapes[{k}] = {shape};" for k, shape in enumerate(shapes)),
            f"}}\nstatic void {name}_call(int variant, const long *loom_sizes, void *const *loom_arrays) {{",
            f"  static {name}_type *const variants[] = {{{', '.join(variants)}}};",
            f"  variants[variant]({', '.join(values)});\n}}\n",
        ]
    )


def build(folder: Path, kernels: Sequence[Kernel], sources: Mapping[str, Sequence[str]], flags: Sequence[str]) -> Path:
    """sources has the C of each variant of each kernel, by its name; the reference comes first."""
    entries = [f'{{"{name}", {len(texts)}, {name}_describe, {name}_call}},\n' for name, texts in sources.items()]
    units = [
        '#include "kernel_runner.c"\n'
        + "".join(glue(kernel, len(sources[kernel.name])) for kernel in kernels)
        + f"const struct kernel kernels[] = {{\n{''.join(entries)}{{0}}}};\n"
    ]
    for variant in range(max(map(len, sources.values()))):
        texts = [(name, texts[variant]) for name, texts in sources.items() if variant < len(texts)]
        units.append("".join(re.sub(rf"\b{name}(?=_loops|\()", f"{name}_{variant}", text) for name, text in texts))
    compiler = [*shlex.split(os.environ.get("CC", "cc")), *BASE_FLAGS, *flags]

    def compile_unit(k: int) -> Path:
        source = folder / f"unit{k}.c"
        source.write_text(units[k])
        run([*compiler, f"-I{HERE}", "-c", source, "-o", source.with_suffix(".o")])
        return source.with_suffix(".o")

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_unit, range(len(units))))
    run([*compiler, *objects, "-lm", "-o", folder / "runner"])
    return folder / "runner"
