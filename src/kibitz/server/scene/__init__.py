"""What the page draws, from one view and the rules and nothing else. docs/table.md has the JSON."""

from kibitz.server.scene.game_kit import cover, kit
from kibitz.server.scene.layout import scene

__all__ = ["cover", "kit", "scene"]
