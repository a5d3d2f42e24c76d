"""DINOv2 on onnxruntime: a vector for each patch of a photo, in one pass."""

import threading
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import onnxruntime
from safetensors import SafetensorError
from safetensors.numpy import load_file

from boxaudit.boxes import Floats
from boxaudit.errors import InputError
from boxaudit.features import graph
from boxaudit.features.weights import MODEL, TOKEN_WIDTH

_GPUS = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")


class Backbone:
    """A call uses one core. Threads may share it, and take turns on a GPU."""

    def __init__(self, file: Path, *, int8: bool = True) -> None:
        gpus = [name for name in _GPUS if name in onnxruntime.get_available_providers()]
        try:
            weights = load_file(file)
            if weights["layernorm.weight"].shape != (TOKEN_WIDTH,):
                raise ValueError("another width")
            # The int8 operator exists only for the CPU.
            model = graph.build(weights, int8=int8 and not gpus)
        except (OSError, SafetensorError, KeyError, ValueError, TypeError) as error:
            raise InputError(f"{file} does not hold the weights of {MODEL}.") from error
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # photos differ in shape
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(
            model, options, [*gpus, "CPUExecutionProvider"]
        )
        self._turn = threading.Lock() if gpus else nullcontext()

    def tokens(self, pixels: np.ndarray) -> Floats:
        """(1 + patches, TOKEN_WIDTH) for (height, width, 3) RGB bytes; first the class token."""
        given = graph.inputs(pixels)
        with self._turn:
            return self._session.run(None, given)[0][0]
