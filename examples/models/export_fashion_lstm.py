"""Exports fashion_lstm.pt as one ONNX file, which takes a batch of any size.

python3 export_fashion_lstm.py fashion_lstm.pt OUTPUT.onnx
"""

import sys

import torch
from train_fashion_lstm import SIDE, Classifier


def main(weights: str, output: str) -> None:
    model = Classifier().eval()
    model.load_state_dict(torch.load(weights))
    torch.onnx.export(
        model,
        (torch.zeros(1, SIDE, SIDE),),
        output,
        input_names=["images"],
        output_names=["scores"],
        dynamic_axes={"images": {0: "batch"}, "scores": {0: "batch"}},
        opset_version=17,
        dynamo=False,  # The other exporter writes the paths of the sources into the file.
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
