"""Balance a die, or aim it at given weights. A die goes in and a plain die comes out."""
