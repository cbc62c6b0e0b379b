"""A comparison as the page runs it."""

from .visit import compare_on_page

__all__ = ["compare_on_page"]
