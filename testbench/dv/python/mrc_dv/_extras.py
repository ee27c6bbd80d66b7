"""Says what to install when a subpackage lacks the framework that it is for."""

from importlib.util import find_spec


def require(extra: str) -> None:
    """Each extra has the name of the module that it installs."""
    if find_spec(extra) is None:
        message = f"mrc_dv.{extra} needs {extra}: install mrc-dv with its extra, [{extra}]"
        raise ModuleNotFoundError(message, name=extra)
