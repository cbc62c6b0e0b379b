"""The former names of `table.py`, until the Train tab has moved over."""

from .table import method_of, methods_for

__all__ = ["TRAINING_METHODS", "method_of"]
TRAINING_METHODS = methods_for("train")
