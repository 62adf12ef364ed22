"""What balancing adds to a build, as whole processes."""

from harness import Ratio, dicecad

LAYOUTS = ("standard", "tutorial", "rpg", "go-first-5")


def measure() -> list[Ratio]:
    ratios = []
    for layout in LAYOUTS:
        build = ("build", layout, "--jobs", 1)
        balanced, plain = dicecad(*build, "--balance", repeats=3), dicecad(*build, repeats=3)
        ratios.append(
            Ratio(f"{layout}: balanced build / plain build, CPU", balanced.cpu_s, plain.cpu_s, at_most=4)
        )
    return ratios
