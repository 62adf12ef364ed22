"""The CSG: a blank and its marks to closed parts."""
