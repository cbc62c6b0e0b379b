from .sign_in import HUB_ACCOUNTS  # noqa: F401
