"""The subjects that group the families, in the order in which they are shown."""

import re

SUBJECTS = {
    "LSTM, GRU and RNN, against the same layer elsewhere": "lstm|gru|rnn",
    "SRU, against the same recurrence in plain PyTorch": "sru-torch",
    "A whole SRU layer, against its matrix product alone": "sru|bare",
    "Products and linear layers": "dot|linear",
    "Activations and softmax": "activation|softmax",
    "Awkward layouts and shapes, against NumPy": "layouts",
    "Optimizers": "adam|optimizer",
    "Classic exports, against BLAS": "dense",
    "Classic exports, against plain loops": (
        "category2vec|convolution|cpumath|csr|elementwise|factorization|normalization|pooling"
        "|reduce|sparse"
    ),
    "Other": "",
}


def subject(family: str) -> str:
    return next(name for name, start in SUBJECTS.items() if re.match(start, family))


def place(family: str) -> tuple[int, str]:
    return list(SUBJECTS).index(subject(family)), family
