"""Small rules files, made from a seed, that mix the parts of the language in unusual ways."""

from reference.generator.abilities import FEATURED
from reference.generator.games import featured, generate

__all__ = ["FEATURED", "featured", "generate"]
