#!/usr/bin/python3
"""Compiles each source file alone, without making code: check_includes.py BUILD_FOLDER JOBS.

A unity build cannot see a missing include. Library headers take most of the time, so they are precompiled, and
nlohmann/json only for the files that include it themselves.
"""

import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

JSON_HEADER = "nlohmann/json.hpp"
COMMON_HEADERS = ["algorithm", "chrono", "condition_variable", "filesystem", "functional", "map", "memory", "optional",
                  "span", "string", "thread", "vector", "fmt/core.h", "tl/expected.hpp"]


def flags_of(entry: dict) -> list[str]:
    """The compiler and its flags, without the output and the source."""
    words = shlex.split(entry["command"])
    return words[:words.index("-o")]


def precompile(flags: list[str], headers: list[str], header: Path) -> Path:
    header.write_text("".join(f"#include <{name}>\n" for name in headers))
    output = header.with_suffix(".pch")
    subprocess.run([*flags, "-x", "c++-header", "-fpch-instantiate-templates", header, "-o", output], check=True)
    return output


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    entries = {entry["file"]: entry for entry in json.loads((build / "compile_commands.json").read_text())
               if build not in Path(entry["file"]).parents}
    # This file has only the flags that all have.
    flags = flags_of(next(entry for file, entry in entries.items() if file.endswith("policy/decide.cpp")))
    plain = precompile(flags, COMMON_HEADERS, build / "common.h")
    with_json = precompile(flags, [*COMMON_HEADERS, JSON_HEADER], build / "with_json.h")

    def compiles(file: str) -> bool:
        header = with_json if f"<{JSON_HEADER}>" in Path(file).read_text() else plain
        return subprocess.run([*flags_of(entries[file]), "-fsyntax-only", "-include-pch", header, file]).returncode == 0

    with ThreadPoolExecutor(int(sys.argv[2])) as pool:
        failures = list(pool.map(compiles, entries)).count(False)
    print(f"{len(entries) - failures} of {len(entries)} files compile alone")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
