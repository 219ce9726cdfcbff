"""Estimates how near the matrix product's inner loops come to the peak of Arm's Neoverse cores.

It runs llvm-mca's models of those cores on the loops of an Arm build, with every operand in L1.
That is an estimate, not a measurement. It fails if a loop spills or stays below the target.
"""

import argparse
import re
import subprocess
import sys
from pathlib import Path

CORES = ("neoverse-n1", "neoverse-v2")
TARGET = 0.9
ITERATIONS = 1000

# The tiles that large products are cut into, in rows and strips.
SHAPES = ((8, 3), (6, 4))

# A format's name, the object that holds its tiles, their template's argument, and its instruction.
FORMATS = (
    ("f32", "float.cpp.o", "PlainFormat<float>", "fmla"),
    ("int8", "precision.cpp.o", "add_byte_quads", "sdot"),
)

# Instructions by their addresses.
Code = dict[int, str]


def disassemble(path: Path) -> dict[str, Code]:
    command = ["aarch64-linux-gnu-objdump", "--disassemble", "--demangle", "--no-show-raw-insn"]
    listing = subprocess.check_output([*command, path], text=True)
    return {
        name: {int(at, 16): text for at, text in re.findall(r"(\w+):\t(.*)", body)}
        for name, body in re.findall(r"^\w+ <(.*)>:\n((?:.+\n)*)", listing, re.MULTILINE)
    }


def inner_loop(code: Code, multiplication: str) -> list[str]:
    """The shortest stretch that ends in a jump back to its start, and multiplies."""
    loops = []
    for end, text in code.items():
        if jump := re.match(r"((?:b\.|cb|tb).*?)(\w+) <", text):
            body = [code[at] for at in code if int(jump[2], 16) <= at < end]
            if any(line.startswith(multiplication) for line in body):
                loops.append([*body, f"{jump[1]}."])
    return min(loops, key=len)


def simulate(lines: list[str], core: str, figure: str, mca: str) -> float:
    command = [mca, "-mtriple=aarch64", f"-mcpu={core}", f"-iterations={ITERATIONS}"]
    report = subprocess.check_output(command, input="\n".join(lines), text=True)
    return float(re.findall(rf"{figure}: +([\d.]+)", report)[0])


def share_of_peak(loop: list[str], multiplication: str, core: str, mca: str) -> float:
    multiplications = [line for line in loop if line.startswith(multiplication)]
    least = simulate(multiplications, core, "Block RThroughput", mca)
    return least * ITERATIONS / simulate(loop, core, "Total Cycles", mca)


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build for Arm")
    parser.add_argument("--mca", default="llvm-mca-19", help="version 19 or later")
    arguments = parser.parse_args()
    objects = arguments.build / "kernels/CMakeFiles/lanemath_kernels_neon.dir/gemm"

    passed = True
    for name, file, argument, multiplication in FORMATS:
        functions = disassemble(objects / file)
        for rows, strips in SHAPES:
            tile = re.compile(rf"multiply_tile<.*{argument}.*, {rows}ul, {strips}ul, false")
            (code,) = (code for function, code in functions.items() if tile.search(function))
            loop = inner_loop(code, multiplication)
            spills = sum(bool(re.search(r"\bsp\b|^st", line)) for line in loop)
            shares = {
                core: share_of_peak(loop, multiplication, core, arguments.mca) for core in CORES
            }
            estimates = ", ".join(f"{share:.0%} on {core}" for core, share in shares.items())
            print(f"{name} {rows}x{strips}: {len(loop)} instructions, {spills} spills, {estimates}")
            passed &= spills == 0 and min(shares.values()) >= TARGET
    return None if passed else f"A loop spills, or is estimated below {TARGET:.0%} of the peak"


if __name__ == "__main__":
    sys.exit(main())
