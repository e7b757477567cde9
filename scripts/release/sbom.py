"""Prints the CycloneDX SBOM of a finished build: sbom.py BUILD VERSION

It also copies each package's licence to BUILD/licenses, which every install carries. It reads the build's own record of
headers, since a scanner of finished files cannot see what was compiled in.
"""

import json
import os
import platform
import re
import shutil
import subprocess
import sys
from datetime import datetime, timezone
from pathlib import Path
from typing import Any
from urllib.parse import quote

Component = dict[str, Any]

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
LICENSES = dict(line.split(maxsplit=1) for line in (HERE / "licenses.txt").read_text().splitlines() if line[0] != "#")
# The kernel's headers and clang's own put no code in the program.
INTERFACES = {"linux", "llvm-toolchain"}


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def component(name: str, version: str, purl: str, description: str) -> Component:
    key = re.sub(r"-\d+$", "", name)
    if key not in LICENSES:
        sys.exit(f"The release would bundle {name}, whose licence is not recorded; add it to {HERE / 'licenses.txt'}.")
    return {"type": "library", "bom-ref": purl, "name": name, "version": version, "description": description,
            "purl": purl, "licenses": [{"expression": LICENSES[key]}]}


def headers_of(build: Path) -> set[Path]:
    inputs = output_of("ninja", "-C", build, "-t", "inputs", "projectgate").splitlines()
    record = output_of("ninja", "-C", build, "-t", "deps", *(name for name in inputs if name.endswith(".o")))
    return {(build / name).resolve() for name in set(re.findall(r"^ +(.+)$", record, re.MULTILINE))}


def owners_of(patterns: list[str]) -> set[str]:
    found = subprocess.run(["dpkg-query", "--search", *patterns], stdout=subprocess.PIPE, text=True, check=False)
    if found.returncode != 0:
        sys.exit("The build used the files above, which no Debian package owns; build with Debian's libraries alone.")
    return {line.split(": ")[0] for line in found.stdout.splitlines()}


def copy_license(package: str, target: Path) -> None:
    """Debian's copyright files leave out the common licences' texts."""
    text = Path("/usr/share/doc", package.split(":")[0], "copyright").read_bytes()
    target.write_bytes(text)
    for name in set(re.findall(rb"/usr/share/common-licenses/([\w.-]*\w)", text)):
        common = Path("/usr/share/common-licenses", name.decode())
        if common.exists():
            (target.parent / "common-licenses").mkdir(exist_ok=True)
            shutil.copy(common, target.parent / "common-licenses")


def debian_components(build: Path, headers: set[Path]) -> list[Component]:
    """One for each source package, which is what Debian's advisories name."""
    libraries = [os.path.realpath(path) for path in re.findall(r"/\S+", output_of("ldd", build / "projectgate"))]
    # dpkg knows some libraries under /lib, which is a link to /usr/lib.
    shared = owners_of(["*" + path.removeprefix("/usr") for path in libraries])
    foreign = [path for path in headers if not path.is_relative_to(SOURCE)]
    compiled = owners_of([str(path) for path in foreign if path.is_relative_to("/usr")])
    system = platform.freedesktop_os_release()
    distro = f"{system['ID']}-{system['VERSION_ID']}"

    components: dict[str, Component] = {}
    for packages, description in [(shared, "A shared library in the image and the tarball"),
                                  (compiled, "Compiled into the program from headers"),
                                  ({"ca-certificates"}, "The image's root certificates")]:
        for package in sorted(packages):
            source = output_of("dpkg-query", "--show", "--showformat=${source:Package} ${source:Version}", package)
            name, version = source.split()
            if name not in components and re.sub(r"-\d+$", "", name) not in INTERFACES:
                purl = f"pkg:deb/{system['ID']}/{name}@{quote(version)}?arch=source&distro={distro}"
                components[name] = component(name, version, purl, description)
                copy_license(package, build / "licenses" / name)
    return list(components.values())


def conda_components(headers: set[Path]) -> list[Component]:
    """scripts/install-libjq.sh has copied their licences."""
    prefix = next(path.parents[1] for path in headers if path.name == "jq.h")
    records = [json.loads(path.read_bytes()) for name in ("jq", "oniguruma")
               for path in prefix.glob(f"conda-meta/{name}-[0-9]*.json")]
    if len(records) != 2:
        sys.exit("A release links conda-forge's libjq 1.8; configure the build with -DPROJECTGATE_JQ=conda-forge.")
    purl = "pkg:conda/{name}@{version}?build={build}&channel=conda-forge"
    return [component(each["name"], each["version"], purl.format(**each), "Linked statically") for each in records]


def kubernetes_component() -> Component:
    schemas = (SOURCE / "lint/schemas/builtin_schemas.txt").read_text()
    version = re.search(r"^version (.+)$", schemas, re.MULTILINE)[1]
    return component("kubernetes", version, f"pkg:generic/kubernetes-api-schemas@{version}",
                     "The API's field names and types, and no code")


def main(build: Path, version: str) -> None:
    headers = headers_of(build)
    components = [*conda_components(headers), *debian_components(build, headers), kubernetes_component()]
    components.sort(key=lambda each: each["name"])
    made = datetime.fromtimestamp(int(os.environ["SOURCE_DATE_EPOCH"]), timezone.utc)
    own = {"type": "application", "bom-ref": "projectgate", "name": "projectgate", "version": version,
           "licenses": [{"expression": "Apache-2.0"}]}
    print(json.dumps({
        "bomFormat": "CycloneDX", "specVersion": "1.5", "version": 1,
        "metadata": {"timestamp": made.isoformat(), "component": own},
        "components": components,
        "dependencies": [{"ref": "projectgate", "dependsOn": [each["bom-ref"] for each in components]}]}, indent=2))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
