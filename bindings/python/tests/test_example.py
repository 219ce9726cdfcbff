import os
import re
from pathlib import Path

import pytest
from support import ROOT, TRAINED, run_python

IMAGES = Path(os.environ.get("FASHION_MNIST_DIR", "/usr/share/datasets/fashion-mnist"))


@pytest.mark.skipif(not IMAGES.exists(), reason="Fashion-MNIST is not installed")
def test_the_example_classifies_as_pytorch_does():
    output = run_python(ROOT / "examples" / "python" / "classify.py", TRAINED)
    right = {name: int(count) for name, count in re.findall(r"(\w+) +(\d+) of 10000", output)}
    assert right["f32"] == pytest.approx(8883, abs=1)
    assert right["bf16"] == pytest.approx(8883, abs=10)
    assert right["int8"] == pytest.approx(8883, abs=30)
