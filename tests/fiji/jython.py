"""Real Jython in a child process, with Debian's ImageJ or inside a Fiji."""

import json
import os
import shutil
import subprocess
import textwrap
import threading
from pathlib import Path

import psutil

from sptclass.fiji.install import install
from sptclass.fiji.locate import bundled_java, jars

DEBIAN_JARS = [Path("/usr/share/java/jython.jar"), Path("/usr/share/java/ij.jar")]
CALL_LIMIT_S = 300

_START_FIJI = """
    from net.imagej.patcher import LegacyInjector
    LegacyInjector.preinit()
    from net.imagej import ImageJ
    gateway = ImageJ()
    if has_screen:
        gateway.ui().showUI()
"""


class Jython:
    """Call it with code and variables, and get the code's `answer`. Names last between calls."""

    def __init__(self, java, class_path, home, options, has_screen):
        self.home, self.temporary, self.printed = home, home / "temporary", ""
        self.temporary.mkdir(parents=True)
        properties = {
            "user.home": home,
            "java.util.prefs.userRoot": home,
            "java.io.tmpdir": self.temporary,
            "java.awt.headless": str(not has_screen).lower(),
            "python.cachedir.skip": "true",
            "imagej.updater.disableAutocheck": "true",
        }
        command = [
            *(["xvfb-run", "-a", "-s", "-screen 0 1400x900x24"] if has_screen else []),
            *(java, *options, "-cp", os.pathsep.join(map(str, class_path))),
            *(f"-D{name}={value}" for name, value in properties.items()),
            *("org.python.util.jython", Path(__file__).with_name("jython_server.py")),
        ]
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env={**os.environ, "LC_ALL": "C.UTF-8"},
            encoding="utf-8",
            errors="replace",
        )

    def __call__(self, code, **names):
        print(json.dumps([textwrap.dedent(code), names], default=str), file=self.process.stdin)
        self.process.stdin.flush()
        watchdog = threading.Timer(CALL_LIMIT_S, self._kill)
        watchdog.start()
        try:
            reply = self._reply()
        finally:
            watchdog.cancel()
        assert "failure" not in reply, reply["failure"] + self.printed
        return reply["answer"]

    def _reply(self):
        self.printed = ""
        for line in self.process.stdout:
            if line.startswith("REPLY "):
                return json.loads(line.removeprefix("REPLY "))
            self.printed += line
        return {"failure": "Jython stopped: "}

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def _kill(self):
        for process in (*self.descendants(), self.process):
            process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.communicate(timeout=CALL_LIMIT_S)


def missing_debian_packages():
    found = [*(jar.exists() for jar in DEBIAN_JARS), shutil.which("xvfb-run")]
    return [
        name
        for name, is_there in zip(("jython", "imagej", "xvfb"), found, strict=True)
        if not is_there
    ]


def debian_jython(scratch, has_screen=True, options=()):
    """With our module, installed as it would be in a Fiji."""
    install(folder := scratch / "Fiji")
    options = ["-Dpython.home=/usr/share/jython", f"-Dpython.path={folder / 'jars/Lib'}", *options]
    return Jython("java", DEBIAN_JARS, scratch / "home", options, has_screen)


def linked_copy(fiji, folder):
    """A Fiji to install into. Jars that find Fiji's folder from their own place are copied."""
    for jar in jars(fiji):
        (place := folder / jar.relative_to(fiji)).parent.mkdir(parents=True, exist_ok=True)
        finds_folder = jar.name.startswith(("jython", "ij", "imagej", "fiji", "scijava-common"))
        (shutil.copy if finds_folder else os.symlink)(jar, place)
    (folder / "plugins").mkdir(exist_ok=True)
    (folder / "java").symlink_to(fiji / "java")
    return folder


def fiji_jython(folder, home, has_screen):
    """In a started Fiji, whose ImageJ2 is `gateway`."""
    java = java_home / "bin" / "java" if (java_home := bundled_java(folder)) else "java"
    options = [f"-D{name}.dir={folder}" for name in ("plugins", "imagej")]
    opened = ("java.base/java.lang", "java.desktop/java.awt", "java.desktop/sun.font")
    options += [f"--add-opens={package}=ALL-UNNAMED" for package in opened]
    jython = Jython(java, jars(folder), home, options, has_screen)
    jython(_START_FIJI, has_screen=has_screen)
    return jython
