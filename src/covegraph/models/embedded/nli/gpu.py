"""The GPUs that ONNX Runtime can use. Its default package has none; onnxruntime-gpu has CUDA."""

_KNOWN = ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider")


def gpu_providers() -> list[str]:
    import onnxruntime

    return [name for name in _KNOWN if name in onnxruntime.get_available_providers()]
