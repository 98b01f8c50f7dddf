"""Calls a function for `Terra::python`, and prints its result as JSON.

usage: python -m harness.call MODULE.FUNCTION [ARGUMENT...]
"""

import json
import pkgutil
import sys

if __name__ == "__main__":
    name, *arguments = sys.argv[1:]
    function = pkgutil.resolve_name(name)
    print(json.dumps(function(*arguments)))
