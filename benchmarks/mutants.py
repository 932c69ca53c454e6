"""`make mutants`: how many of a random sample of mutmut's mutants of planning/ and memory/ the tests kill.

`mutmut run` would try them all, which takes hours, and has no way to draw a sample.
"""

import argparse
import difflib
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from importlib.util import cache_from_source
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import libcst
from mutmut.configuration import config
from mutmut.mutation.file_mutation import Mutation, create_mutations

_TARGET = 0.9
_COPIED = ("worker", "tests", "contracts", "prompts", "examples")
# The rest of the suite could only kill more.
_TESTS = ("unit/memory/test_*.py", "unit/planning/test_*.py", "integration/test_stored_formats.py")
_RANKS = {"test_properties.py": 1, "test_productions.py": 2}  # the slowest go last
_SECONDS_A_TEST = 120


class Mutant(NamedTuple):
    path: Path
    module: libcst.Module
    mutation: Mutation

    @property
    def code(self) -> str:
        mutated = self.module.deep_replace(self.mutation.original_node, self.mutation.mutated_node)
        return libcst.ensure_type(mutated, libcst.Module).code

    @property
    def diff(self) -> str:
        lines = difflib.unified_diff(self.module.code.splitlines(), self.code.splitlines(), n=0, lineterm="")
        return "\n".join([str(self.path), *list(lines)[2:]])


def all_mutants() -> Iterator[Mutant]:
    for path in sorted(path for package in config().source_paths for path in package.rglob("*.py")):
        module, mutations, *_ = create_mutations(str(path), path.read_text(encoding="utf-8"))
        for mutation in mutations:
            if isinstance(mutation.contained_by_top_level_function, libcst.FunctionDef):  # as `mutmut run` does
                yield Mutant(path, module, mutation)


def tests_pass(python: Path, copy: Path) -> bool:
    files = (path for pattern in _TESTS for path in sorted((copy / "tests").glob(pattern)))
    tests = sorted(files, key=lambda path: _RANKS.get(path.name, 0))
    command = [str(python), "-m", "pytest", "-x", "--tb=no", f"--timeout={_SECONDS_A_TEST}", "--timeout-method=thread"]
    environment = os.environ | {"PYTHONPATH": str(copy / "worker")}
    return not subprocess.run([*command, *tests], cwd=copy, env=environment, capture_output=True).returncode


def survives(mutant: Mutant, python: Path, copy: Path) -> bool:
    def write(code: str) -> None:
        (copy / mutant.path).write_text(code, encoding="utf-8")
        Path(cache_from_source(copy / mutant.path)).unlink(missing_ok=True)  # it goes by whole seconds

    write(mutant.code)
    passed = tests_pass(python, copy)
    write(mutant.module.code)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", type=Path, help="the one that has the project's test tools")
    parser.add_argument("--seed", type=int, required=True)
    parser.add_argument("--sample", type=int, default=100)
    options = parser.parse_args()
    python, mutants = options.python.absolute(), list(all_mutants())
    with TemporaryDirectory() as folder:
        copy = Path(folder)
        for name in _COPIED:
            shutil.copytree(name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy("pyproject.toml", copy)
        if not tests_pass(python, copy):
            sys.exit("The tests fail with no mutant.")
        killed = options.sample
        for mutant in random.Random(options.seed).sample(mutants, options.sample):
            if survives(mutant, python, copy):
                killed -= 1
                print(f"Survived: {mutant.diff}\n", flush=True)
    print(f"Killed {killed} of {options.sample}, drawn from {len(mutants):,}.")
    sys.exit(killed < _TARGET * options.sample)


if __name__ == "__main__":
    main()
