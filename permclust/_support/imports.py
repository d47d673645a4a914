"""Imports made in the middle of a run."""

import random
import sys
from importlib import import_module
from typing import Any


def quietly(name: str) -> Any:
    """Import a module, and undo any draw from the global generator, such as the one that Rich makes."""
    if name in sys.modules:
        return import_module(name)
    state = random.getstate()
    try:
        return import_module(name)
    finally:
        random.setstate(state)
