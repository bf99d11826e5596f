"""What every part builds on: state layout, values, pieces, knowledge, chance and questions."""
