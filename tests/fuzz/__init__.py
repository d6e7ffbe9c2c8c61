"""A fuzzer: each case is one seed, which picks a target and all that is passed to it.

`draws` makes the inputs, `case` makes each call and judges its result, `targets` lists what to
call, and `watcher` runs cases in a child process, to report a crash or a hang too.
"""
