"""The two programs that run a graph, each imported with its telemetry off."""

import os
import platform
import sys
from importlib import import_module, metadata
from importlib.util import find_spec
from pathlib import Path
from queue import SimpleQueue
from threading import Semaphore
from typing import Any, Protocol

from tagwright.photo import Array
from tagwright.vision.decoding.pool import CORES

_GPU_PROVIDER = "CUDAExecutionProvider"


class Network(Protocol):
    """A loaded graph. A run takes one core, so call it from several threads."""

    description: str

    def run(self, **inputs: Array) -> list[Array]: ...


def import_onnxruntime() -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read when the native library starts
    onnxruntime = import_module("onnxruntime")
    onnxruntime.disable_telemetry_events()
    return onnxruntime


def import_openvino() -> Any:
    """Import it without its model converter, whose import sends a usage event."""
    converter = "openvino.tools.ovc"
    if converter in sys.modules:
        return import_module("openvino")
    sys.modules[converter] = None  # type: ignore[assignment]  # raises ImportError, which openvino allows for
    try:
        return import_module("openvino")
    finally:
        sys.modules.pop(converter, None)


def gpu_installed() -> bool:
    return any(metadata.distributions(name="onnxruntime-gpu"))


def suits_openvino() -> bool:
    """Its int8 kernels are known to pay only on x86."""
    return platform.machine().lower() in {"x86_64", "amd64"} and find_spec("openvino") is not None


class OnnxRuntime:
    """On a GPU if the build for one is installed and finds one."""

    def __init__(self, graph: Path) -> None:
        onnxruntime = import_onnxruntime()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        providers = ["CPUExecutionProvider"]
        if _GPU_PROVIDER in onnxruntime.get_available_providers():
            onnxruntime.preload_dlls()
            providers.insert(0, _GPU_PROVIDER)
        self._session = onnxruntime.InferenceSession(graph, options, providers)
        self._cores = Semaphore(CORES)
        self.on_gpu = _GPU_PROVIDER in self._session.get_providers()
        self.description = f"ONNX Runtime, {'GPU' if self.on_gpu else 'CPU'}, {graph.name.partition('.')[0]}"

    def run(self, **inputs: Array) -> list[Array]:
        with self._cores:
            return list(self._session.run(None, inputs))


class OpenVino:
    def __init__(self, graph: Path) -> None:
        settings = {"NUM_STREAMS": CORES, "INFERENCE_NUM_THREADS": CORES, "ENABLE_CPU_PINNING": False}
        model = import_openvino().Core().compile_model(graph, "CPU", settings)
        self._requests: SimpleQueue[Any] = SimpleQueue()
        for _ in range(2 * CORES):  # one running and one ready, for each core
            self._requests.put(model.create_infer_request())
        self.description = f"OpenVINO, CPU, {graph.name.partition('.')[0]}"

    def run(self, **inputs: Array) -> list[Array]:
        request = self._requests.get()
        try:
            request.start_async(inputs)
            request.wait()
            return [tensor.data.copy() for tensor in request.output_tensors]
        finally:
            self._requests.put(request)
