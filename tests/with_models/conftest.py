from ..making.conftest import english, kabyle

__all__ = ["english", "kabyle"]
