"""Refuses what cannot fit, before it is allocated."""

import os


def text(size: float) -> str:
    """A number of bytes as people write it."""
    power = min(4, max(0, (int(size).bit_length() - 1) // 10))
    return f"{size / 1024**power:.3g} {('bytes', 'KiB', 'MiB', 'GiB', 'TiB')[power]}".replace("1e+03", "1000")


def require(size: int, purpose: str, advice: str) -> None:
    """Raise MemoryError if ``size`` bytes are more than this process can have."""
    if size > 2**26 and size > (available := _available()):
        raise MemoryError(
            f"{purpose} needs {text(size)} of memory, but only {text(available)} is available; {advice}"
        )


def _available() -> int:
    import psutil

    available = int(psutil.virtual_memory().available)
    if hasattr(psutil, "RLIMIT_AS"):
        process = psutil.Process(os.getpid())
        if (cap := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
            available = min(available, max(0, cap - process.memory_info().vms))
    return available
