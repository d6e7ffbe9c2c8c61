"""Runs cases in a child process, which is replaced when it crashes or hangs."""

import multiprocessing

from fuzz.case import Fault
from fuzz.targets import run_case


def serve(connection, run):
    connection.send("ready")
    while True:
        try:
            run(connection.recv())
        except Fault as fault:
            connection.send(str(fault))
        except Exception as error:
            connection.send(f"raised {type(error).__name__}")
        else:
            connection.send(None)


class Watcher:
    def __init__(self, run=run_case):
        self.run, self.child = run, None

    def start(self):
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.child = context.Process(target=serve, args=(theirs, self.run), daemon=True)
        self.child.start()
        theirs.close()
        self.connection.recv()

    def stop(self):
        if self.child:
            self.child.kill()
            self.child.join()
            self.connection.close()
        self.child = None

    def fault_of(self, seed, patience):
        """What went wrong in that case, or None."""
        if not self.child:
            self.start()
        self.connection.send(seed)
        try:
            if self.connection.poll(patience):
                return self.connection.recv()
            fault = f"no answer in {patience:g} s"
        except (EOFError, OSError):
            fault = "crashed"
        self.stop()
        return fault
