"""Small rules files, made from a seed, that mix the parts of the language in unusual ways."""

from reference.generator.games import featured, generate

__all__ = ["featured", "generate"]
