"""Finds what the modules of a package define, so that a new analysis or learner is one new module."""

import pkgutil
from importlib import import_module
from typing import Any


def members(package: str) -> list[Any]:
    """The values of the public names of the package's modules, each once, in the order of the modules."""
    names = [module.name for module in pkgutil.iter_modules(import_module(package).__path__)]
    modules = [import_module(f"{package}.{name}") for name in names if name != "registry"]
    found = [value for module in modules for name, value in vars(module).items() if not name.startswith("_")]
    return list({id(value): value for value in found}.values())
