"""Where a C compiler finds our header."""

import os

from collide._support.public import public


@public
def get_include() -> str:
    """The folder of `collide.h`, for the include path of a Cython or C module."""
    return os.path.join(os.path.dirname(os.path.dirname(__file__)), "capi")
