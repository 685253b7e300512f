"""The example scenarios and scripts that ship with panelsim."""

from pathlib import Path


def examples() -> dict[str, Path]:
    """By name. A wheel holds them inside the package, and a checkout in its `scenarios` folder."""
    installed = Path(__file__).parent / "examples"
    folder = installed if installed.is_dir() else Path(__file__).parents[2] / "scenarios"
    return {file.stem: file for file in sorted([*folder.glob("*.py"), *folder.glob("*.toml")])}
