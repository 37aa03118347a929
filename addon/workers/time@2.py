"""Runs a server that is built on the MCP SDK, with less work before its first answer.

usage: python3 -m launcher MODULE ARGUMENT...

Nearly all of such a server's start is the import of the SDK, which builds a
validator for each of over 500 pydantic models. A session uses a few of them.
"""

import gc
import importlib
import runpy
import sys

gc.disable()  # the import frees almost nothing
importlib.import_module("pydantic").BaseModel.model_config["defer_build"] = True
module_name = sys.argv.pop(1)
importlib.import_module(module_name)
gc.freeze()
gc.enable()
runpy.run_module(module_name, run_name="__main__")
