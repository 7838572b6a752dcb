"""Extractors report what is in a member. They never judge it. Each module here registers its own."""

import importlib
import pkgutil

from reconciler.autopsy.extractors.registry import EXTRACTORS

__all__ = ["EXTRACTORS"]

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
