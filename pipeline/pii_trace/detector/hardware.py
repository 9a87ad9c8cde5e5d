"""Choose the device and the number format by what the machine can do quickly."""

import torch


def best_device() -> torch.device:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def best_dtype(device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it. Emulated, it is several times slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    elif device.type == "mps":
        native = torch.backends.mps.is_macos_or_newer(14, 0)
    else:
        native = cpu_has("avx512_bf16", "amx_bf16")
    return torch.bfloat16 if native else torch.float32


def cpu_has(*features: str) -> bool:
    """Whether the CPU has any of these."""
    return any(torch.cpu.get_capabilities().get(feature) for feature in features)
