"""Cases of our own, with random weights: one of each kind that people run."""

import json
import math
import shutil
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import onnx

FASHION_LSTM = Path(__file__).resolve().parents[2] / "examples" / "models" / "fashion_lstm.onnx"
WORDS = 2000


@dataclass
class Model:
    what: str
    text: str  # in ONNX's syntax
    weights: dict[str, list[int]] = field(default_factory=dict)
    state: dict[str, str] = field(default_factory=dict)
    heavy: bool = False


VOICE_DETECTOR = Model(
    "a voice detector: a filter bank, convolutions and an LSTM",
    """(float[1,1,512] audio, float[1,1,96] h, float[1,1,96] c)
       => (float[1,1,1] speech, float[1,1,96] h_out, float[1,1,96] c_out) {
      bands = Conv<strides=[128]>(audio, filters)
      sizes = Abs(bands)
      a = Conv<pads=[1,1], strides=[2]>(sizes, w1, b1)
      a1 = Relu(a)
      b = Conv<pads=[1,1], strides=[2]>(a1, w2, b2)
      b3 = Relu(b)
      steps = Transpose<perm=[2,0,1]>(b3)
      y, h_out, c_out = LSTM<hidden_size=96>(steps, w, r, bias, "", h, c)
      logit = MatMul(h_out, head)
      speech = Sigmoid(logit)
    }""",
    {"filters": [128, 1, 128], "w1": [64, 128, 3], "b1": [64], "w2": [96, 64, 3], "b2": [96]}
    | {"w": [1, 384, 96], "r": [1, 384, 96], "bias": [1, 768], "head": [96, 1]},
    {"h": "h_out", "c": "c_out"},
)

DENOISER = Model(
    "a denoiser: cached convolutions, and small GRUs over frequency and time",
    """(float[1,2,1,129] frame, float[1,16,4,65] cache, float[1,65,16] h)
       => (float[1,2,1,129] clean, float[1,16,4,65] cache_out, float[1,65,16] h_out)
       <int64[1] one = {1}, int64[1] two = {2}, int64[1] five = {5},
        int64[3] bands_first = {65,1,16}, int64[3] one_step = {1,65,16}> {
      a = Conv<pads=[0,2,0,2], strides=[1,2]>(frame, w1, b1)
      a1 = PRelu(a, slope)
      past = Concat<axis=2>(cache, a1)
      cache_out = Slice(past, one, five, two)
      b = Conv<group=16, dilations=[2,1], pads=[0,1,0,1]>(past, w2, b2)
      b3 = Conv(b, w3)
      turned = Transpose<perm=[3,0,2,1]>(b3)
      bands = Reshape(turned, bands_first)
      across = GRU<hidden_size=8, direction="bidirectional", linear_before_reset=1>(bands, wf, rf)
      step = Reshape(across, one_step)
      normal = LayerNormalization(step, gain, shift)
      y, h_out = GRU<hidden_size=16, linear_before_reset=1>(normal, wt, rt, "", "", h)
      back = Transpose<perm=[0,3,1,2]>(y)
      joined = Add(back, a1)
      logits = ConvTranspose<pads=[0,2,0,2], strides=[1,2]>(joined, w4)
      mask = Tanh(logits)
      clean = Mul(frame, mask)
    }""",
    {"w1": [16, 2, 1, 5], "b1": [16], "slope": [1], "w2": [16, 1, 3, 3], "b2": [16]}
    | {"w3": [16, 16, 1, 1], "wf": [2, 24, 16], "rf": [2, 24, 8], "gain": [16], "shift": [16]}
    | {"wt": [1, 48, 16], "rt": [1, 48, 16], "w4": [16, 2, 1, 5]},
    {"cache": "cache_out", "h": "h_out"},
)

POLICY = Model(
    "a robot's policy: three dense layers",
    """(float[1,48] observation) => (float[1,12] action) {
      a = Gemm<transB=1>(observation, w1, b1)
      a1 = Elu(a)
      b = Gemm<transB=1>(a1, w2, b2)
      b3 = Elu(b)
      c = Gemm<transB=1>(b3, w3)
      action = Tanh(c)
    }""",
    {"w1": [512, 48], "b1": [512], "w2": [256, 512], "b2": [256], "w3": [12, 256]},
)

TAGGER = Model(
    "a text tagger: an embedding and a bidirectional LSTM",
    """(int64[1,length] words) => (float[1,length,17] tags) <int64[3] flat = {0,0,-1}> {
      vectors = Gather(table, words)
      steps = Transpose<perm=[1,0,2]>(vectors)
      y = LSTM<hidden_size=64, direction="bidirectional">(steps, w, r, b)
      turned = Transpose<perm=[2,0,1,3]>(y)
      features = Reshape(turned, flat)
      logits = MatMul(features, head)
      tags = LogSoftmax(logits)
    }""",
    {"table": [WORDS, 48], "w": [2, 256, 48], "r": [2, 256, 64], "b": [2, 512], "head": [128, 17]},
)

CLASSIFIER = Model(
    "an image classifier: plain and separable convolutions",
    """(float[1,3,96,96] image) => (float[1,10] scores) {
      a = Conv<pads=[1,1,1,1], strides=[2,2]>(image, w1, b1)
      a1 = Relu(a)
      b = Conv<pads=[1,1,1,1]>(a1, w2, b2)
      b3 = Relu(b)
      pooled = MaxPool<kernel_shape=[2,2], strides=[2,2]>(b3)
      c = Conv<group=64, pads=[1,1,1,1]>(pooled, w3)
      c1 = HardSwish(c)
      d = Conv(c1, w4)
      joined = Add(d, pooled)
      means = GlobalAveragePool(joined)
      features = Flatten(means)
      scores = MatMul(features, head)
    }""",
    {"w1": [32, 3, 3, 3], "b1": [32], "w2": [64, 32, 3, 3], "b2": [64], "w3": [64, 1, 3, 3]}
    | {"w4": [64, 64, 1, 1], "head": [64, 10]},
    heavy=True,
)

# A call of this one is all overhead.
TRIVIAL = Model("one node", "(float[1,4] x) => (float[1,4] y) { y = Relu(x) }")


def write_case(folder: Path, model: Model) -> None:
    proto = onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> graph {model.text}')
    rng = np.random.default_rng(0)
    for name, shape in model.weights.items():
        values = rng.normal(0, 1 / math.sqrt(math.prod(shape) / max(shape)) / 2, shape)
        proto.graph.initializer.append(onnx.numpy_helper.from_array(values.astype("f4"), name))
    inputs = {}
    for port in proto.graph.input:
        declared = port.type.tensor_type
        is_text = declared.elem_type == onnx.TensorProto.INT64
        inputs[port.name] = {"shape": [dim.dim_value or 24 for dim in declared.shape.dim]} | (
            {"dtype": "int64", "max": WORDS - 1} if is_text else {"dtype": "float32"}
        )
    describe(folder, what=model.what, inputs=inputs, state=model.state, heavy=model.heavy)
    onnx.save(proto, folder / "model.onnx")


def describe(folder: Path, **about: object) -> None:
    folder.mkdir(parents=True)
    (folder / "case.json").write_text(json.dumps(about), encoding="utf-8")


def write_cases(folder: Path) -> None:
    write_case(folder / "voice_detector", VOICE_DETECTOR)
    write_case(folder / "denoiser", DENOISER)
    write_case(folder / "robot_policy", POLICY)
    write_case(folder / "tagger", TAGGER)
    write_case(folder / "image_classifier", CLASSIFIER)
    images = {"shape": [1, 28, 28], "dtype": "float32", "positive": True, "scale": 0.3}
    describe(folder / "fashion_lstm", what="the examples' LSTM", inputs={"images": images})
    shutil.copy(FASHION_LSTM, folder / "fashion_lstm" / "model.onnx")
