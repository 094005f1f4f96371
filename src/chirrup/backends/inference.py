"""Opens a model in ONNX Runtime. The caller has checked that its extra is installed."""

from pathlib import Path
from typing import Any


def open_session(model: bytes | Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Waking another thread takes longer than a ranking, and a classifier must leave cores free.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors are raised, and logged by whoever catches them
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
