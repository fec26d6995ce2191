"""The version of the installed package."""

from importlib import metadata


def package_version() -> str:
    try:
        return metadata.version("badugi-solver")
    except metadata.PackageNotFoundError:  # a checkout that was built in place
        return "not installed"
