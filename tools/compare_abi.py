"""Fails if a library has lost or changed anything that a baseline has. Both are files from abidw.

It may have more exports, and more fields at the end of a struct that starts with its own size.
abidiff's own rule for such fields also hides other changes to the struct, so they are cut off here.
"""

import argparse
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def sized_structs(abi: ElementTree.Element) -> Iterator[ElementTree.Element]:
    for struct in abi.iter("class-decl"):
        if struct.find("data-member[1]/var-decl[@name='struct_size']") is not None:
            yield struct


def cut_back(abi: ElementTree.Element, baseline: ElementTree.Element) -> None:
    sizes = {old.get("name"): int(old.attrib["size-in-bits"]) for old in sized_structs(baseline)}
    for struct in sized_structs(abi):
        size = int(struct.attrib["size-in-bits"])
        size = min(size, sizes.get(struct.get("name"), size))
        struct.set("size-in-bits", str(size))
        for field in struct.findall("data-member"):
            if int(field.attrib["layout-offset-in-bits"]) >= size:
                struct.remove(field)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path)
    parser.add_argument("current", type=Path)
    arguments = parser.parse_args()

    abi = ElementTree.parse(arguments.current).getroot()
    cut_back(abi, ElementTree.parse(arguments.baseline).getroot())
    with tempfile.NamedTemporaryFile(suffix=".abi") as cut:
        Path(cut.name).write_bytes(ElementTree.tostring(abi))
        return subprocess.call(["abidiff", "--no-added-syms", arguments.baseline, cut.name])


if __name__ == "__main__":
    sys.exit(main())
