"""The names that `making` still imports. `training_record` replaces this module."""

from dataclasses import replace

from .definition import Definition
from .training_record import SKETCH_KEY, Sketch, sketch_of

__all__ = ["Sketch", "sketch_of", "with_sketch"]


def with_sketch(definition: Definition, sketch: Sketch) -> Definition:
    return replace(definition, config={**definition.config, SKETCH_KEY: str(sketch)})
