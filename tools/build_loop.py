"""Has Cython turn the step loop into C. Usage: python tools/build_loop.py FOLDER

The loop's modules are joined into one, so that the C compiler can inline across them. Each gives the
functions that the .pxd file beside it declares, as they are written.
"""

import ast
import re
import runpy
import sys
import zlib
from pathlib import Path

from Cython.Compiler import Main

PACKAGE = Path("simcore")
LAYOUT = PACKAGE / "engine/physics/layout.py"
PRIMITIVES = PACKAGE / "engine/physics/loop/primitives.pxd"
DECLARED = [PACKAGE / "geometry/maths.pxd", *sorted({*PRIMITIVES.parent.glob("*.pxd")} - {PRIMITIVES})]
SOURCES = [LAYOUT, PRIMITIVES, *DECLARED, *(pxd.with_suffix(".py") for pxd in DECLARED)]
DIRECTIVES = {"language_level": 3, "annotation_typing": False, "infer_types": True, "cdivision": True}


def write_c(folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    joined = folder / "_compiled_loop.py"
    joined.write_text("\n\n".join([_preamble(), *(text for pxd in DECLARED for text in _functions(pxd))]))
    joined.with_suffix(".pxd").write_text("\n".join(pxd.read_text() for pxd in (PRIMITIVES, *DECLARED)))
    (folder / "layout.pxd").write_text(_constants())
    result = Main.compile(str(joined), include_path=[str(folder)], compiler_directives=DIRECTIVES)
    if result.num_errors:
        raise SystemExit(f"Cython refused the step loop, as joined in {joined}")
    return Path(result.c_file)


def _preamble() -> str:
    """Returns code that finds Chipmunk's functions, and names the sources so that a stale build shows."""
    functions = re.findall(r"\(\*(cp\w+)\)", PRIMITIVES.read_text())
    checksums = {path.relative_to(PACKAGE).as_posix(): zlib.crc32(path.read_bytes()) for path in SOURCES}
    return (
        "from simcore.engine.physics.chipmunk import function_address\n"
        f"bind([function_address(name) for name in {functions}])\n"
        f"CHECKSUMS = {checksums}"
    )


def _functions(pxd: Path) -> list[str]:
    source, declared = pxd.with_suffix(".py").read_text(), re.findall(r"(\w+)\(", pxd.read_text())
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return [ast.get_source_segment(source, node) for node in functions if node.name in declared]


def _constants() -> str:
    """Declares each of layout.py's constants, with its value as its name in C."""
    constants = [(name, value) for name, value in runpy.run_path(str(LAYOUT)).items() if name.isupper()]
    lines = [
        f'    {"int" if type(value) is int else "double"} {name} "({value!r})"\n' for name, value in constants
    ]
    return "cdef extern from *:\n" + "".join(lines)


if __name__ == "__main__":
    print(write_c(Path(sys.argv[1])))
