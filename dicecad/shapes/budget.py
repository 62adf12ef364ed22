"""The limit on a die's triangles, applied to estimates so that a refusal comes before the work."""

from dicecad.errors import InputError

MAX_TRIANGLES = 2_000_000  # a 100 MB file; the shipped dice have under 100,000


def cap_triangles(height: float, tolerance: float) -> float:
    """About how many a spherical cap needs, whatever its radius. A whole sphere is two radii high."""
    return 3.5 * height / tolerance


def require_affordable(triangles: float, where: str = "") -> None:
    if triangles > MAX_TRIANGLES:
        what = f"it would need about {triangles:,.0f} triangles, more than the limit of {MAX_TRIANGLES:,}."
        raise InputError(what, "Raise tolerance.", where)
