"""Builds the manual into the package, where F1 finds it. All else is in pyproject.toml."""

import subprocess
import sys
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithManual(build_py):
    def run(self) -> None:
        super().run()
        target = Path("." if self.editable_mode else self.build_lib, "orangecontrib/anomaly/help")
        command = [sys.executable, "-m", "sphinx", "-q", "-d", "build/doctrees", "doc", str(target)]
        subprocess.run(command, check=True)


setup(cmdclass={"build_py": BuildWithManual})
