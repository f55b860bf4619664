"""What a program finds as it starts. A module that is already loaded would hide one of its own with that name."""

import os
import sys

print(sorted(set(sys.modules) - {*sys.builtin_module_names, "sitecustomize"}), sys.path, os.dup(0))
