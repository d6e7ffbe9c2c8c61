# Moving an object of a `World` without passing through others.
