"""Finds the JVMs, and builds and runs Java programs."""
import functools
import glob
import re
import shutil
import tempfile
from atexit import register
from pathlib import Path

import pytest

from support.build import CONFIG, LIB, PROFRUN, SOURCE
from support.commands import run

JAR = LIB / "profmpi/profmpi.jar"
JDK = Path(CONFIG.get("JDK", "/nowhere"))
JAVA = JDK / "bin/java"
needs_java = pytest.mark.skipif("JDK" not in CONFIG, reason="this build lacks Java")


def version_of(java):
    release = (java.parents[1] / "release").read_text()
    return int(re.search(r'JAVA_VERSION="(?:1\.)?(\d+)', release)[1])


# That of the build, and the newest on this machine.
_FOUND = [Path(release).resolve().parent / "bin/java"
          for release in glob.glob("/usr/lib/jvm/*/release")]
NEWEST = max(filter(Path.exists, [JAVA, *_FOUND]), key=version_of) if "JDK" in CONFIG else JAVA
each_jvm = pytest.mark.parametrize("java", sorted({JAVA, NEWEST}), ids=lambda java: java.parts[-3])


def javac(folder, *arguments, java=JAVA):
    run(java.with_name("javac"), "-J-XX:TieredStopAtLevel=1", "-g", "-d", folder, *arguments)


@functools.lru_cache(maxsize=None)
def class_path(folder="java/programs"):
    """Of the sources in a folder of test/, which are compiled once."""
    classes = tempfile.mkdtemp(prefix="profmpi-classes-")
    register(shutil.rmtree, classes, ignore_errors=True)
    javac(classes, "--release", 8, "-cp", JAR, *(SOURCE / "test" / folder).glob("*.java"))
    return f"{classes}:{JAR}"


def profile(folder, *words, java=JAVA, flags=("--functions",), **options):
    """Runs a class of java/programs, with the JVM checking each call of the agent's."""
    return run(PROFRUN, *flags, java, "-Xcheck:jni", "-cp", class_path(), *words, cwd=folder,
               **options)
