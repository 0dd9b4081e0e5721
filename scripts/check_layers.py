#!/usr/bin/env python3
"""Checks that each folder of lib/ includes only those before it, and the driver none of them."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = ["base", "num", "solve", "set", "schedule", "ast", "gen", "text", "formats", "picture"]
LAYERS += ["kernel", "front", "analysis", "optimize", "map", "emit", "api"]
ALLOWED: dict[str, list[str]] = {
    **{f"lib/{layer}": LAYERS[: i + 1] for i, layer in enumerate(LAYERS)},
    "lib/ast": ["base", "num", "ast"],
    "lib/optimize/cpu": LAYERS[: LAYERS.index("optimize") + 1],
    "lib/emit/spirv": LAYERS[:-1],
    "include/polyloom": [],
    "tools": [],
    "cloog": [],
    "cloog/include/cloog": [],
    "runtime": [],
}
# spirv/unified1/ is the folder of the SPIR-V headers.
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^/">]+)/(?!unified1/)')


def faults(root: Path) -> Iterator[str]:
    for path in sorted(p for top in ("lib", "include", "tools", "runtime", "cloog") for p in (root / top).rglob("*.[ch]")):
        name = path.relative_to(root)
        folder = name.parent.as_posix()
        if folder not in ALLOWED:
            yield f"{name}: {folder} has no place in the order of folders"
            continue
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
            match = INCLUDE.match(line)
            if match and match[1] in [*LAYERS, "..", "isl"] and match[1] not in ALLOWED[folder]:
                yield f"{name}:{number}: {folder} may not include from {match[1]}/"


def main() -> int:
    found = list(faults(Path(__file__).resolve().parent.parent))
    for fault in found:
        print(fault, file=sys.stderr)
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
