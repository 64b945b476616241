"""Recommenders behind one contract."""

from tagwright.methods.base import Setting
from tagwright.methods.model import Model, method_named
from tagwright.methods.names import METHODS

__all__ = ["METHODS", "Model", "Setting", "method_named"]
