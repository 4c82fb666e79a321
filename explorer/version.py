"""The version of the package, where any module may import it."""

VERSION = "0.2.0"
