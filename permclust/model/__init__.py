"""What is kept of a clustering, so that new rows can be labelled without the old file."""

from permclust.model.file import load, save
from permclust.model.fitting import fit
from permclust.model.model import Model

__all__ = ["Model", "fit", "load", "save"]
