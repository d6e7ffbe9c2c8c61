# The exact yes-or-no queries: `intersects` and `contains`.
