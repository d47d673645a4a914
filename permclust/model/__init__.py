"""What is kept of a clustering, so that new rows can be labelled without the old file."""

from permclust.model.file import load, save
from permclust.model.model import Model, fit
from permclust.model.standardisation import Standardisation

__all__ = ["Model", "Standardisation", "fit", "load", "save"]
