"""What one node should give, by ONNX Runtime."""

import numpy as np
import onnxruntime
from onnx import helper

# With AMX, ONNX Runtime 1.24 has wrong sums at some edges of these, and without VNNI they saturate.
IN_FLOATS = {
    **dict.fromkeys(["MatMulInteger", "QLinearMatMul"], "MatMul"),
    **dict.fromkeys(["ConvInteger", "QLinearConv"], "Conv"),
}


def model_of(graph, opset):
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=10)


def answers_of(proto, opset, feeds):
    """The node's outputs for each feed. All feeds have the same types and shapes."""
    if proto.op_type in IN_FLOATS:
        return [[integer_product(proto, opset, feed)] for feed in feeds]
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feeds[0].items()
    ]
    outputs = [helper.make_empty_tensor_value_info(name) for name in proto.output]
    model = model_of(helper.make_graph([proto], "node", inputs, outputs), opset)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return [session.run(None, feed) for feed in feeds]


def integer_product(proto, opset, feed):
    """Floats hold these sums exactly, since random ones stay far below 2^24."""
    kind = IN_FLOATS[proto.op_type]

    def sums_of(x, w, x_zero, w_zero):
        product = helper.make_node(kind, ["x", "w"], ["y"])
        product.attribute.extend(proto.attribute)
        centred = {"x": x.astype(np.float32) - x_zero, "w": w.astype(np.float32) - w_zero}
        return answers_of(product, opset, [centred])[0][0].astype(np.int32)

    arrays = [feed[name] for name in proto.input]
    if not proto.op_type.startswith("QLinear"):
        return sums_of(*arrays)
    x, x_scale, x_zero, w, w_scale, w_zero, y_scale, y_zero, *bias = arrays
    by_channel = [-1, *[1] * (x.ndim - 2 if kind == "Conv" else 0)]
    sums = sums_of(x, w, x_zero, w_zero) + (bias[0].reshape(by_channel) if bias else 0)
    y = np.rint(sums * (x_scale * w_scale / y_scale).reshape(by_channel)) + y_zero
    limits = np.iinfo(y_zero.dtype)
    return y.clip(limits.min, limits.max).astype(y_zero.dtype)
