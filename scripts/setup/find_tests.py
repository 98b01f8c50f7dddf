"""Says where the tests that match a filter are, from the sources alone, so that nothing else has to be built.

usage: find_tests.py CHECKOUT FILTER

Prints a line for each place: `cargo PACKAGE TARGET_OPTION...`, `browser-file` or `browser-title`. A line
`needs-wrk` comes before tests that run that program.

As in `cargo test`, a filter matches any part of a test's full name, such as `load::relief::voids_leave_no_pit`.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

PACKAGE_NAME = re.compile(r'^name = "(.+)"', re.MULTILINE)
# rustfmt puts the brace that closes a module at the indentation of the line that opens it.
MODULE_START = re.compile(r"(?P<indent> *)(pub(\(\w+\))? )?mod (?P<name>\w+) \{")
TEST_ATTRIBUTE = re.compile(r"[ $(]*#\[(\w+::)?test\b")
FUNCTION = re.compile(r" *(async )?fn (?P<name>\$?\w+)")
BROWSER_TITLE = re.compile(r"""\btest(?:\.describe)?\(\s*(["'`])(?P<title>.+?)\1""")


@dataclass(frozen=True)
class Target:
    """One of cargo's test programs."""

    package: str
    option: str
    folder: Path


def targets(checkout: Path) -> Iterator[Target]:
    for manifest in [checkout / "Cargo.toml", *sorted(checkout.glob("*/Cargo.toml"))]:
        package = PACKAGE_NAME.findall(manifest.read_text())[0]
        source = manifest.with_name("src")
        yield Target(package, "--lib" if (source / "lib.rs").exists() else "--bins", source)
        for main in sorted(manifest.parent.glob("tests/*/main.rs")):
            yield Target(package, f"--test {main.parent.name}", main.parent)


def test_names(file: Path, folder: Path) -> Iterator[str]:
    """The full name of each test in one file of a target."""
    modules = list(file.relative_to(folder).with_suffix("").parts)
    if modules[-1] in ("lib", "main", "mod"):
        modules.pop()
    closing_lines: list[str] = []
    follows_test_attribute = False
    text = file.read_text()
    for line in text.splitlines():
        if module := MODULE_START.fullmatch(line):
            modules.append(module["name"])
            closing_lines.append(module["indent"] + "}")
        elif closing_lines and line == closing_lines[-1]:
            modules.pop()
            closing_lines.pop()
        elif TEST_ATTRIBUTE.match(line):
            follows_test_attribute = True
        elif follows_test_attribute and (function := FUNCTION.match(line)):
            names = [function["name"]]
            if function["name"].startswith("$"):
                # A macro writes this test, and may name it after any function in the file.
                names = [found["name"] for found in FUNCTION.finditer(text)]
            yield from ("::".join([*modules, name]) for name in names)
            follows_test_attribute = False


def places(checkout: Path, wanted: str) -> Iterator[str]:
    for target in targets(checkout):
        files = target.folder.rglob("*.rs")
        matching = [file for file in files if any(wanted in name for name in test_names(file, target.folder))]
        if any('"wrk"' in file.read_text() for file in matching):
            yield "needs-wrk"
        if matching:
            yield f"cargo {target.package} {target.option}"

    specs = list(checkout.glob("web/tests/*.spec.ts"))
    titles = [found["title"] for spec in specs for found in BROWSER_TITLE.finditer(spec.read_text())]
    if any(wanted in (spec.name, spec.stem) for spec in specs):
        yield "browser-file"
    # Titles are sentences, so a single word would match far more of them than was meant.
    elif " " in wanted and any(wanted in title for title in titles):
        yield "browser-title"


if __name__ == "__main__":
    for place in places(Path(sys.argv[1]), sys.argv[2]):
        print(place)
