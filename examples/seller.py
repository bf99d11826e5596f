"""A whole `cmd:` seat: kibitz play jaipur --seat "p2=cmd:python examples/seller.py" """

import json
import sys

for line in sys.stdin:
    moves = json.loads(line)["moves"]
    sales = [move for move in moves if move.startswith("sell")]
    move = max(sales, key=len) if sales else moves[0]
    print(json.dumps({"move": move, "note": f"{len(sales)} ways to sell"}), flush=True)
