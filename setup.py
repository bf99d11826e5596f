"""All else is in pyproject.toml. This ships the files that `kibitz.studio.bundled` reads."""

import shutil
from pathlib import Path

from setuptools import setup
from setuptools.command.build_py import build_py


class Bundling(build_py):
    def run(self) -> None:
        super().run()
        for path in (*Path("docs/language").glob("*.md"), Path("examples/quarry.py")):
            copy = Path(self.build_lib, "kibitz/studio/bundle", path)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy)


setup(cmdclass={"build_py": Bundling})
