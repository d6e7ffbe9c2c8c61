# Continuous collision: ray casts, and the time of impact of moving shapes.
