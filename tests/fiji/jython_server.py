"""Runs in Jython: executes each piece of code on its standard input, and reports its `answer`."""

import json
import sys
import traceback

from java.lang import Runtime

scope = {}
for line in iter(sys.stdin.readline, ""):
    code, names = json.loads(line)
    scope.update(names, answer=None)
    try:
        exec(code, scope)
        reply = json.dumps({"answer": scope["answer"]})
    except:  # noqa: E722 (Java's errors are not Exceptions)
        reply = json.dumps({"failure": traceback.format_exc().decode("utf-8", "replace")})
    sys.__stdout__.write("\nREPLY " + reply + "\n")
    sys.__stdout__.flush()
Runtime.getRuntime().halt(0)
