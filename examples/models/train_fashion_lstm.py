"""Trains fashion_lstm.pt with PyTorch, and prints how many test images it gets right.

python3 train_fashion_lstm.py OUTPUT.pt
"""

import gzip
import sys
from pathlib import Path

import torch
from torch import nn

DATA = Path("/usr/share/datasets/fashion-mnist")
SIDE, UNITS, CLASSES = 28, 96, 10
EPOCHS, BATCH, LEARNING_RATE = 5, 128, 1e-2


class Classifier(nn.Module):  # type: ignore[misc, unused-ignore]
    """Reads an image row by row, and names it from the last state."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(SIDE, UNITS, batch_first=True)
        self.head = nn.Linear(UNITS, CLASSES)

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        _, (h, _) = self.lstm(images)
        return self.head(h[-1])


def read(name: str, header_bytes: int) -> torch.Tensor:
    content = bytearray(gzip.decompress((DATA / name).read_bytes()))
    return torch.frombuffer(content, dtype=torch.uint8, offset=header_bytes)


def dataset(part: str) -> tuple[torch.Tensor, torch.Tensor]:
    images = read(f"{part}-images-idx3-ubyte.gz", 16).reshape(-1, SIDE, SIDE) / 255
    return images, read(f"{part}-labels-idx1-ubyte.gz", 8).long()


def train(model: Classifier) -> None:
    images, labels = dataset("train")
    batches = [batch for _ in range(EPOCHS) for batch in torch.randperm(len(images)).split(BATCH)]
    optimizer = torch.optim.AdamW(model.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, LEARNING_RATE, len(batches))
    for batch in batches:
        optimizer.zero_grad()
        nn.functional.cross_entropy(model(images[batch]), labels[batch]).backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()


def main(output: str) -> None:
    torch.manual_seed(0)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    model = Classifier()
    train(model)
    torch.save(model.state_dict(), output)

    images, labels = dataset("t10k")
    with torch.no_grad():
        scores = torch.cat([model(batch) for batch in images.split(BATCH)])
    first, second = scores.topk(2).values.T
    print(f"{(scores.argmax(1) == labels).sum()} of {len(labels)} are right")
    print(f"The closest decision is by {(first - second).min():.1e}")


if __name__ == "__main__":
    main(sys.argv[1])
