"""Continues a text one character at a time, with a GRU that has learned to count.

python generate.py ../models/counting_gru.pt "seventeen, "
"""

import sys
from collections.abc import Iterator
from itertools import islice

import lanemath

CHARACTERS = 100


def generate(checkpoint: str, prompt: str) -> Iterator[str]:
    embedding = lanemath.read_weights(checkpoint, prefix="embedding")["weight"]
    head = lanemath.Linear.load(checkpoint, prefix="head")
    stream = lanemath.GRU.load(checkpoint).stream()

    tokens = list(prompt.encode("ascii"))  # the whole prompt is one call, and the rest are steps
    while True:
        y = stream(embedding[tokens])
        tokens = [int(head(y[-1]).argmax())]
        yield chr(tokens[0])


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    if not sys.argv[2] or not sys.argv[2].isascii():
        sys.exit("The prompt must be ASCII text, and not empty")
    print(sys.argv[2], *islice(generate(sys.argv[1], sys.argv[2]), CHARACTERS), sep="")
