"""How near the tutorial dice, as written, come to their closed form.

python benchmarks/accuracy.py
"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from marks.test_pips import errors_of

if __name__ == "__main__":
    print("| tolerance, mm | volume, die I | die II | offset, die I | die II |\n|---|---|---|---|---|")
    for tolerance in (0.02, 0.005, 0.001):
        by_die = [errors_of(index, f"tolerance={tolerance}") for index in (0, 1)]
        cells = [f"{100 * error:.3f} %" for pair in zip(*by_die, strict=True) for error in pair]
        print(f"| {tolerance} | {' | '.join(cells)} |")
