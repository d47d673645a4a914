"""The built-in operators, re-exported from `permclust_operators`."""

from permclust_operators import *  # noqa: F403
from permclust_operators import __all__ as __all__
