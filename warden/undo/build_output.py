"""What a build or an installer makes again, and is therefore not kept."""

import os
import re

# Nobody writes into these by hand, so they count even where git does not ignore them.
_CACHES = re.compile(
    r"(?:^|/)(?:node_modules|__pycache__|\.(?:(?:mypy|pytest|ruff)_cache|tox|nox|DS_Store))(?:/|$)"
)
_FOLDERS = re.compile(
    r"""(?:^|/)(?: _?build | build[-_][^/]* | cmake-build-[^/]* | dist | dist-[^/]* | out | target | bin | obj
    | _site | coverage | htmlcov | vendor | deps | Pods | DerivedData | bower_components | storybook-static
    | \.?cache | zig-out | [^/]*\.egg-info | \.?venv
    | \.(?: build | next | nuxt | output | svelte-kit | turbo | angular | parcel-cache | gradle | dart_tool
    | stack-work | zig-cache | docusaurus | nyc_output | hypothesis | eggs | pnpm-store ))/""",
    re.VERBOSE,
)
_FILES = re.compile(
    r"\.(?:o|a|so|obj|lib|dll|dylib|exe|class|jar|war|whl|wasm|py[cod]|rlib|map|tsbuildinfo|coverage|eslintcache)$"
)
_MARKERS = ("pyvenv.cfg", "CACHEDIR.TAG")
_PROGRAMS = (b"\x7fELF", b"\xcf\xfa\xed\xfe")  # how they begin on Linux and on macOS


def is_cache(name: str, path: str, is_folder: bool) -> bool:
    return bool(_CACHES.search(name)) or (
        is_folder and any(os.path.exists(f"{path}/{marker}") for marker in _MARKERS)
    )


def looks_built(name: str, path: str, is_folder: bool) -> bool:
    """It is build output if git ignores it too."""
    if is_folder:
        return bool(_FOLDERS.search(f"{name}/"))
    if os.path.basename(name).startswith(".env"):
        return False
    return bool(_FOLDERS.search(name) or _FILES.search(name)) or _is_program(path)


def _is_program(path: str) -> bool:
    if not (os.access(path, os.X_OK | os.R_OK) and os.path.isfile(path)):
        return False
    with open(path, "rb") as file:
        return file.read(4) in _PROGRAMS
