"""Trains counting_gru.pt with PyTorch: it predicts the next character of "one, two, three, ...".

python3 train_counting_gru.py OUTPUT.pt
"""

import sys

import torch
from torch import nn

ONES = "one two three four five six seven eight nine"
TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
ASCII, FEATURES, UNITS = 128, 16, 64
UPDATES, BATCH, WINDOW, LEARNING_RATE = 1200, 32, 48, 2e-2


def counting() -> str:
    """Up to ninety-nine, twice, so that the model starts again at the end."""
    endings = ["", *(f"-{ones}" for ones in ONES.split())]
    larger = [tens + ending for tens in TENS.split() for ending in endings]
    return "".join(f"{number}, " for number in [*ONES.split(), *TEENS.split(), *larger]) * 2


def main(output: str) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    embedding = nn.Embedding(ASCII, FEATURES)
    gru = nn.GRU(FEATURES, UNITS)
    head = nn.Linear(UNITS, ASCII)
    model = nn.ModuleDict({"embedding": embedding, "gru": gru, "head": head})

    text = counting().encode()
    tokens = torch.tensor(list(text))
    starts = torch.tensor([i + 1 for i in range(len(text) - WINDOW - 1) if text[i] == ord(" ")])
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, UPDATES)
    for _ in range(UPDATES):
        places = starts[torch.randint(len(starts), [BATCH])] + torch.arange(WINDOW)[:, None]
        y, _ = gru(embedding(tokens[places]))
        optimizer.zero_grad()
        nn.functional.cross_entropy(head(y).flatten(0, 1), tokens[places + 1].flatten()).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
    torch.save(model.state_dict(), output)


if __name__ == "__main__":
    main(sys.argv[1])
