"""A dataset as PyTorch and Keras take it. Each framework is imported only when it is asked for."""

from minidata.bridges.for_keras import to_keras
from minidata.bridges.for_torch import to_torch

__all__ = ["to_keras", "to_torch"]
