"""What is kept of a clustering, so that new rows can be labelled without the old file."""

from permclust.model.file import load, save
from permclust.model.model import Model, fit

__all__ = ["Model", "fit", "load", "save"]
