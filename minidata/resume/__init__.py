"""Stopping a pass, and going on with it in another process.

A pass is settled by its pipeline and its journal, so a state is a position and the journal's
numbers (`states`). To reach the position, `seeking` hands it upstream as far as arithmetic and
marks allow. The stage at which that ends drops what was consumed, while `deferring` spares it the
work of making those elements. `identity` tells whether pipeline and files are still the same.
"""
