"""What the tests share: generators of shapes, independent answers, and checks of results."""
