"""The optional extra `tokenloupe[models]`, which brings torch for whatever runs or trains a model."""

from importlib.util import find_spec

from .errors import OptionError

INSTALL_MODELS = 'pip install ".[models]"'
HOW_TO_INSTALL_MODELS = f"To install tokenloupe[models], run this in tokenloupe's folder: {INSTALL_MODELS}"


def has_models() -> bool:
    return find_spec("torch") is not None


def require_models(purpose: str) -> None:
    """`purpose` opens the message, such as "--tune"."""
    if not has_models():
        raise OptionError(f"{purpose} needs torch. {HOW_TO_INSTALL_MODELS}")


def torch_device() -> str:
    """The kind of GPU that torch can use, such as "cuda" or "mps", or else "cpu"."""
    import torch

    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return str(accelerator.type) if accelerator else "cpu"
