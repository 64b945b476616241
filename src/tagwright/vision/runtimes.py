"""The two programs that run a graph, each imported with its telemetry off."""

import hashlib
import os
import platform
import sys
from functools import cache
from importlib import import_module, metadata
from io import BytesIO
from pathlib import Path
from queue import SimpleQueue
from threading import Semaphore
from typing import Any, Protocol, Self

import numpy as np

from tagwright.photo import Array
from tagwright.vision.decoding.pool import WORKERS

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
    """Its int8 kernels are known to pay only on x86. The markers in pyproject.toml follow this."""
    return platform.machine() in {"x86_64", "AMD64"}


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
        self._cores = Semaphore(WORKERS)
        self.on_gpu = _GPU_PROVIDER in self._session.get_providers()
        self.description = f"ONNX Runtime on the {'GPU' if self.on_gpu else 'CPU'} in float32"

    def run(self, **inputs: Array) -> list[Array]:
        with self._cores:
            return list(self._session.run(None, inputs))


class OpenVino:
    """`numbers` is int8, bfloat16 or float32. An int8 graph does the rest in bfloat16 if it can."""

    def __init__(self, model: Any, numbers: str, weights: object = None) -> None:
        self._model = model
        self._weights = weights  # the model reads them in place, so they must outlive it
        self._requests: SimpleQueue[Any] = SimpleQueue()
        for _ in range(2 * WORKERS):  # one running and one ready, for each core
            self._requests.put(model.create_infer_request())
        self.description = f"OpenVINO on the CPU in {numbers}"

    @classmethod
    def compile(cls, graph: bytes, numbers: str) -> Self:
        return cls(_core().compile_model(_core().read_model(graph), "CPU", _settings(numbers)), numbers)

    @classmethod
    def restore(cls, path: Path, numbers: str) -> Self:
        """Load what `export` gave, without compiling again."""
        exported = import_openvino().Tensor(np.memmap(path, mode="c"), shared_memory=True)
        return cls(_core().import_model(exported, "CPU", _settings(numbers)), numbers, exported)

    @staticmethod
    def offers(numbers: str) -> bool:
        has_bfloat16 = "BF16" in _core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
        return numbers != "bfloat16" or (has_bfloat16 and not _instruction_cap())

    @staticmethod
    def machine() -> str:
        """Names this CPU and release. What is compiled or checked for one holds for no other."""
        facts = [
            _core().get_property("CPU", key) for key in ("FULL_DEVICE_NAME", "OPTIMIZATION_CAPABILITIES")
        ]
        facts += [np.show_config("dicts")["SIMD Extensions"], import_openvino().__version__]
        return hashlib.sha256((repr(facts) + _instruction_cap()).encode()).hexdigest()[:12]

    def export(self) -> bytes:
        self._model.export_model(stream := BytesIO())
        return stream.getvalue()

    def run(self, **inputs: Array) -> list[Array]:
        request = self._requests.get()
        try:
            request.start_async(inputs)
            request.wait()
            return [tensor.data.copy() for tensor in request.output_tensors]
        finally:
            self._requests.put(request)


def _instruction_cap() -> str:
    """OpenVINO's kernels obey this setting, but the capabilities that it reports do not."""
    return os.environ.get("ONEDNN_MAX_CPU_ISA") or os.environ.get("DNNL_MAX_CPU_ISA", "")


def _settings(numbers: str) -> dict[str, object]:
    narrow = numbers != "float32" and OpenVino.offers("bfloat16")
    return {
        "INFERENCE_PRECISION_HINT": "bf16" if narrow else "f32",
        "NUM_STREAMS": WORKERS,
        "INFERENCE_NUM_THREADS": WORKERS,
        "ENABLE_CPU_PINNING": False,
    }


@cache
def _core() -> Any:
    return import_openvino().Core()
