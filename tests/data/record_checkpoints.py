"""Writes checkpoints/: small files from PyTorch itself, for the tests that run without it.

Each .pt but trace.pt holds a GRU of one unit under "rnn.", whose weights count from 1 to 12. The
.onnx files are seeds for the fuzzer.
"""

import io
import zipfile
from pathlib import Path
from typing import Final

import torch

FOLDER = Path(__file__).with_name("checkpoints")


class Declared(torch.nn.Module):
    """A GRU's weights and constants, without the code that scripting one would copy."""

    batch_first: Final[bool] = True
    mode: Final[str] = "GRU"
    dropout: Final[float] = 0.0

    def __init__(self, gru: torch.nn.GRU) -> None:
        super().__init__()
        for name, parameter in gru.named_parameters():
            self.register_parameter(name, parameter)


class Traced(torch.nn.Module):
    """Calls that show their arguments, and one on a packed sequence, which has no batch_first."""

    def __init__(self) -> None:
        super().__init__()
        self.relu = torch.nn.RNN(1, 1, nonlinearity="relu", batch_first=True)
        self.tanh = torch.nn.RNN(1, 1)
        self.lstm = torch.nn.LSTM(1, 1, batch_first=True)
        self.cell = torch.nn.RNNCell(1, 1, nonlinearity="relu")
        self.packed = torch.nn.GRU(1, 1, bidirectional=True)

    def forward(self, x: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        for model in (self.relu, self.tanh, self.lstm):
            x, _ = model(x)
        _, h = self.packed(torch.nn.utils.rnn.pack_padded_sequence(x, torch.tensor([1])))
        return self.cell(x[0]), h


def save_script(module: torch.jit.ScriptModule, path: Path) -> None:
    """Leaves out the records for debugging, which name the paths of source files."""
    whole = io.BytesIO()
    torch.jit.save(module, whole)
    with zipfile.ZipFile(whole) as old, zipfile.ZipFile(path, "w") as new:
        for entry in old.infolist():
            if not entry.filename.endswith(".debug_pkl"):
                new.writestr(entry, old.read(entry))


def main() -> None:
    gru = torch.nn.GRU(1, 1, batch_first=True)
    for index, tensor in enumerate(gru.state_dict().values()):
        tensor.copy_(torch.arange(1, 4).reshape(tensor.shape) + 3 * index)
    model = torch.nn.ModuleDict({"rnn": gru})

    FOLDER.mkdir(exist_ok=True)
    torch.save(model.state_dict(), FOLDER / "archive.pt")
    torch.save(model.state_dict(), FOLDER / "stream.pt", _use_new_zipfile_serialization=False)
    torch.save(model, FOLDER / "module.pt", pickle_protocol=5)
    save_script(torch.jit.script(torch.nn.ModuleDict({"rnn": Declared(gru)})), FOLDER / "script.pt")

    torch.manual_seed(0)
    stacks = {"gru": torch.nn.GRU(2, 1, 2), "lstm": torch.nn.LSTM(2, 1, 2, bidirectional=True)}
    for name, stack in stacks.items():
        torch.onnx.export(stack, (torch.zeros(1, 1, 2),), FOLDER / f"{name}.onnx", dynamo=False)
    save_script(torch.jit.trace(Traced(), torch.zeros(1, 1, 1)), FOLDER / "trace.pt")


if __name__ == "__main__":
    main()
