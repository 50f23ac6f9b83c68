"""Starting headless Fiji through PyImageJ in this process. Only the child process does that."""

import os
from pathlib import Path
from typing import Any

from sptclass.fiji.locate import Fiji, MavenEndpoint, bundled_java, jars

# Frames stream through Java, so only the spots need room. The heap starts small and grows with
# them, up to most of the machine's memory.
_HEAP_OPTIONS = ("-Xms256m", "-XX:MaxRAMPercentage=75", "-XX:+UseParallelGC", "-Xmn128m")

_gateway: Any = None


def start(fiji: Fiji) -> str:
    """Start Fiji, and give the version of its Java."""
    global _gateway
    import imagej
    import scyjava

    scyjava.config.add_options(list(_HEAP_OPTIONS))
    if isinstance(fiji, MavenEndpoint):
        scyjava.config.set_java_constraints(fetch="always", version="21")
    else:
        start_offline(fiji)
    _gateway = imagej.init(str(fiji), mode="headless")
    return str(scyjava.jimport("java.lang.System").getProperty("java.version"))


def gateway() -> Any:
    """The running ImageJ2."""
    return _gateway


def start_offline(folder: Path) -> None:
    """Start the JVM ourselves: left to it, PyImageJ would download a JDK and Maven artifacts."""
    import scyjava

    if java_home := bundled_java(folder):
        os.environ["JAVA_HOME"] = str(java_home)
    scyjava.config.endpoints.clear()
    scyjava.config.set_java_constraints(fetch="never", version="")
    scyjava.config.add_classpath(*map(str, jars(folder)))
    scyjava.config.enable_headless_mode()
    scyjava.config.add_option(f"-Dplugins.dir={folder / 'plugins'}")
    scyjava.config.add_option("-Dimagej.updater.disableAutocheck=true")
    scyjava.config.add_option("--add-opens=java.base/java.lang=ALL-UNNAMED")
    # imglyb's start hooks need two jars that a stock Fiji lacks, and we make no use of imglyb.
    hooks = scyjava._jvm._startup_callbacks
    hooks[:] = [hook for hook in hooks if not hook.__module__.startswith("imglyb")]
    scyjava.start_jvm()
